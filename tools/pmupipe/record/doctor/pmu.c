// SPDX-License-Identifier: MIT
/* The checks that run on one CPU of a PMU. */
#include <math.h>
#include <sched.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "device/device.h"
#include "findings.h"
#include "util/text.h"

#define LOOP_INSTRUCTIONS	100000000
#define TOLERANCE		0.001
#define TRIAL_PERIOD_NS		(100 * NS_PER_US)
#define TIMINGS			5
/* No core can say that it lacks these, so each takes a counter. */
#define FIRST_TRIAL_CODE	0x100
#define MAX_COUNTERS		31

struct trial {
	struct pmupipe_device *device;
	const struct pmupipe_pmu *pmu;
	char cpu[16];
};

static void run_known_loop(void)
{
#ifdef __aarch64__
	unsigned long turns = LOOP_INSTRUCTIONS / 100;

	asm volatile("1: .rept 98; nop; .endr; subs %0, %0, #1; b.ne 1b" : "+r" (turns) : : "cc");
#endif
}

static int select_events(const struct trial *trial, const char *events, uint64_t period_ns)
{
	const struct pmupipe_selection selection = {
		sizeof(selection), events, trial->cpu, period_ns,
	};

	return pmupipe_device_select(trial->device, &selection);
}

/* Cycles, and @count - 1 others. */
static int select_some(const struct trial *trial, unsigned int count, uint64_t period_ns)
{
	char events[8 * (MAX_COUNTERS + 1)], *end = stpcpy(events, "cycles");

	for (unsigned int i = 1; i < count; i++)
		end += sprintf(end, ",r%x", FIRST_TRIAL_CODE + i);
	return select_events(trial, events, period_ns);
}

static unsigned int check_counters(const struct trial *trial)
{
	unsigned int all = trial->pmu->nr_counters, running = 0;

	while (running < MIN(all, MAX_COUNTERS + 1) && !select_some(trial, running + 1, NS_PER_S))
		running++;
	if (running == all)
		finding(VERDICT_OK, "counters", "all %u run", all);
	else
		finding(running ? VERDICT_NOTE : VERDICT_PROBLEM, "counters",
			"%u of %u run: stop perf and other captures, or run 'sysctl kernel.nmi_watchdog=0'",
			running, all);
	return running;
}

static bool read_own_count(int fd, uint64_t *count, uint64_t *epoch)
{
	struct pmupipe_ioc_counts request = { sizeof(request), 1, (uintptr_t)count };

	if (ioctl(fd, PMUPIPE_IOC_READ_COUNTS, &request))
		return false;
	*epoch = request.out_epoch;
	return request.out_counted;
}

/* What this thread counts of @event during the loop, or NaN. */
static double count_loop(const struct trial *trial, const char *event)
{
	int fd = pmupipe_device_open_counts(trial->device);
	uint64_t counts[2], epochs[2];
	bool counted = fd >= 0 && !select_events(trial, event, TRIAL_PERIOD_NS) &&
		       !pmupipe_device_start(trial->device) &&
		       read_own_count(fd, &counts[0], &epochs[0]);

	run_known_loop();
	counted = counted && read_own_count(fd, &counts[1], &epochs[1]) && epochs[0] == epochs[1];
	pmupipe_device_stop(trial->device);
	if (fd >= 0)
		close(fd);
	return counted ? (double)(counts[1] - counts[0]) : NAN;
}

static void check_loop(const struct trial *trial)
{
	bool has_instructions = pmupipe_pmu_supports(trial->pmu, "instructions") > 0;
	double count = count_loop(trial, has_instructions ? "instructions:u" : "cycles:u");
	double error = count / LOOP_INSTRUCTIONS - 1;

	if (isnan(count))
		finding(VERDICT_NOTE, "known loop",
			"not checked: that needs a free counter, and a kernel with CONFIG_TRACEPOINTS");
	else if (!count || (has_instructions && fabs(error) > TOLERANCE))
		finding(VERDICT_PROBLEM, "known loop",
			"%s instructions counted as %s: check the PMU's interrupt in the device tree, and that the firmware or hypervisor allows counting",
			as_count(LOOP_INSTRUCTIONS).text, as_count((uint64_t)count).text);
	else if (has_instructions)
		finding(VERDICT_OK, "known loop", "%s instructions counted with an error of %.4f%%",
			as_count(LOOP_INSTRUCTIONS).text, 100 * fabs(error));
	else
		finding(VERDICT_NOTE, "known loop",
			"cycles count, but these cores have no instruction event to check exactly");
}

/* The fastest run is the one that was least disturbed. */
static double time_loop(const struct trial *trial)
{
	uint64_t least_ns = UINT64_MAX;

	for (int i = 0; i < TIMINGS; i++) {
		uint64_t start_ns = pmupipe_clock_ns(CLOCK_MONOTONIC_RAW), time_ns;

		run_known_loop();
		time_ns = pmupipe_clock_ns(CLOCK_MONOTONIC_RAW) - start_ns;
		least_ns = MIN(least_ns, time_ns);
		while (pmupipe_device_next(trial->device))
			;
	}
	return (double)least_ns;
}

static void check_cost(const struct trial *trial, unsigned int nr_events)
{
	struct pmupipe_stats before = { sizeof(before) }, after = before;
	double bare_ns = time_loop(trial), sampled_ns, share;

	pmupipe_device_stats(trial->device, PMUPIPE_ALL_CPUS, &before);
	if (select_some(trial, nr_events, TRIAL_PERIOD_NS) || pmupipe_device_start(trial->device)) {
		finding(VERDICT_PROBLEM, "sample", "%s", pmupipe_device_error(trial->device));
		return;
	}
	sampled_ns = time_loop(trial);
	pmupipe_device_stop(trial->device);
	pmupipe_device_stats(trial->device, PMUPIPE_ALL_CPUS, &after);

	share = 1 - bare_ns / sampled_ns;
	if (10 * (after.missed - before.missed) > after.due - before.due)
		finding(VERDICT_NOTE, "sample",
			"over a tenth of the ticks at 100 us are missed here: use a longer --period");
	else if (share <= 0)
		finding(VERDICT_OK, "sample", "its cost is lost in this machine's noise");
	else
		finding(VERDICT_OK, "sample",
			"about %s with %u events, without the recorder: %.1f%% of a CPU at 100 us",
			as_duration((uint64_t)(share * TRIAL_PERIOD_NS)).text, nr_events,
			100 * share);
}

static bool move_to_pmu(struct trial *trial)
{
	struct pmupipe_cpus only;

	for (unsigned int cpu = 0; cpu < pmupipe_device_nr_cpus(trial->device); cpu++) {
		only = (struct pmupipe_cpus) {};
		pmupipe_cpus_add(&only, cpu);
		snprintf(trial->cpu, sizeof(trial->cpu), "%u", cpu);
		if (pmupipe_device_pmu_of(trial->device, cpu) == trial->pmu &&
		    !sched_setaffinity(0, sizeof(only), (void *)&only))
			return true;
	}
	return false;
}

void check_pmu(struct pmupipe_device *device, const struct pmupipe_pmu *pmu)
{
	struct trial trial = { device, pmu };
	unsigned int running;

	finding(VERDICT_OK, "PMU", "%s on CPUs %s, MIDR 0x%08x", pmu->name, pmu->cpus, pmu->midr);
	if (((const struct pmupipe_core_pmu *)pmu)->raw.out_flags & PMUPIPE_PMU_NO_INTERRUPT)
		finding(VERDICT_NOTE, "interrupt",
			"no overflow interrupt came, so a timer wakes each sampled CPU every 50 ms to keep counts exact: check the device tree's pmu node");
	if (!move_to_pmu(&trial)) {
		finding(VERDICT_NOTE, "counters",
			"not checked: its CPUs are offline, or outside this process's cpuset");
		return;
	}
	running = check_counters(&trial);
	if (running) {
		check_loop(&trial);
		check_cost(&trial, MIN(running, 4));
	}
}
