// SPDX-License-Identifier: GPL-2.0-only
/* Finds the core PMUs, and asks perf for events on them. */
#include <linux/cpuhotplug.h>
#include <linux/cred.h>
#include <linux/nospec.h>
#include <linux/perf_event.h>
#include <linux/sched/task.h>
#include <asm/cputype.h>

#include "compat.h"
#include "pmu.h"
#include "pmupipe_ioctl.h"

#define MAX_CORE_TYPES	16
#define CPU_CYCLES	0x11

/* Only grows, in a hotplug callback. */
static struct pmupipe_pmu pmus[MAX_CORE_TYPES];
static unsigned int nr_pmus;
static int hotplug_state;

static const struct cred *event_cred;

unsigned int pmupipe_pmu_count(void)
{
	return nr_pmus;
}

const struct pmupipe_pmu *pmupipe_pmu_at(unsigned int index)
{
	return index < nr_pmus ? &pmus[array_index_nospec(index, MAX_CORE_TYPES)] : NULL;
}

const struct pmupipe_pmu *pmupipe_pmu_of(unsigned int cpu)
{
	unsigned int i;

	for (i = 0; i < nr_pmus; i++)
		if (cpumask_test_cpu(cpu, pmus[i].cpus))
			return &pmus[i];
	return NULL;
}

/* The event is disabled. Pinned, it will either always run or be in error. */
struct perf_event *pmupipe_pmu_create_event(unsigned int cpu, u32 code, u32 flags)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_RAW,
		.size = sizeof(attr),
		.config = code,
		.pinned = 1,
		.disabled = 1,
		.exclude_user = !!(flags & PMUPIPE_EVENT_EXCLUDE_USER),
		.exclude_kernel = !!(flags & PMUPIPE_EVENT_EXCLUDE_KERNEL),
		/* As with perf's :u and :k. */
		.exclude_hv = !!flags,
	};
	const struct cred *caller;
	struct perf_event *event;

	/*
	 * perf asks the current task for CAP_PERFMON even for a kernel event,
	 * but it is the device node's permissions that say who may capture.
	 */
	caller = override_creds(event_cred);
	event = perf_event_create_kernel_counter(&attr, cpu, NULL, NULL, NULL);
	revert_creds(caller);
	return event;
}

/* perf exports no list of PMUs, but only an arm_pmu takes a raw event. */
static int discover(unsigned int cpu)
{
	struct perf_event *event;
	struct arm_pmu *arm;

	if (pmupipe_pmu_of(cpu) || nr_pmus == MAX_CORE_TYPES)
		return 0;

	event = pmupipe_pmu_create_event(cpu, CPU_CYCLES, 0);
	if (IS_ERR(event))
		return 0;

	/* The driver is built in and cannot be unbound, so this stays valid. */
	arm = to_arm_pmu(event->pmu);
	pmus[nr_pmus++] = (struct pmupipe_pmu) {
		.name = arm->pmu.name,
		.cpus = &arm->supported_cpus,
		.common_events = arm->pmceid_bitmap[0],
		.extended_events = arm->pmceid_ext_bitmap[0],
		.nr_counters = arm_pmu_nr_counters(arm),
		.midr = read_cpuid_id(),
	};
	perf_event_release_kernel(event);
	return 0;
}

int __init pmupipe_pmu_init(void)
{
	event_cred = prepare_kernel_cred(&init_task);
	if (!event_cred)
		return -ENOMEM;

	hotplug_state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "pmupipe/pmu:online",
					  discover, NULL);
	if (hotplug_state < 0)
		put_cred(event_cred);
	return min(hotplug_state, 0);
}

void pmupipe_pmu_exit(void)
{
	cpuhp_remove_state_nocalls(hotplug_state);
	put_cred(event_cred);
}
