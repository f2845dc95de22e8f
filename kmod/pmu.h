/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUPIPE_PMU_H
#define PMUPIPE_PMU_H

#include <linux/cpumask.h>
#include <linux/types.h>

/* The PMU of one core type. Look-ups need the CPU hotplug lock. */
struct pmupipe_pmu {
	const char *name;
	const struct cpumask *cpus;
	u64 common_events;
	u64 extended_events;
	u32 nr_counters;
	u32 midr;
};

unsigned int pmupipe_pmu_count(void);
const struct pmupipe_pmu *pmupipe_pmu_at(unsigned int index);
const struct pmupipe_pmu *pmupipe_pmu_of(unsigned int cpu);
struct perf_event *pmupipe_pmu_create_event(unsigned int cpu, u32 code, u32 flags);

int pmupipe_pmu_init(void);
void pmupipe_pmu_exit(void);

#endif
