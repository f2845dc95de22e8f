// SPDX-License-Identifier: GPL-2.0-only
/*
 * Decides how long a CPU may go by the counter alone: for twice the time over which it has
 * just agreed with the true clock. So a wrong CNTFRQ_EL0, or another clock source, costs
 * speed and not accuracy.
 */
#include <linux/math64.h>
#include <linux/sched/clock.h>
#include <linux/smp.h>
#include <linux/suspend.h>
#include <linux/timekeeping.h>
#include <asm/arch_timer.h>

#include "clock.h"

/* The error is at most five times this. */
#define TOLERANCE_NS	200
#define MAX_LEAD_NS	(4 * TOLERANCE_NS)
#define SYNCS_PER_S	125

DEFINE_PER_CPU(struct pmupipe_clock, pmupipe_clocks);

/* The counter may run on, or start anew, while the raw clock stands still. */
static bool is_suspending;

static u64 to_ns(const struct pmupipe_clock *clock, u64 cycles)
{
	return mul_u64_u64_shr(cycles, clock->mult, PMUPIPE_CLOCK_SHIFT);
}

/* Without VHE, a host sees the virtual counter of whichever guest is loaded on the CPU. */
static bool is_kernels_counter(void)
{
	u64 before = pmupipe_clock_cycles(), cycles = arch_timer_read_counter();

	return cycles - before <= pmupipe_clock_cycles() - before;
}

u64 pmupipe_clock_sync(struct pmupipe_clock *clock)
{
	u64 before = pmupipe_clock_cycles();
	u64 now_ns = ktime_get_raw_ns();
	/* The later one is the base, so that the clock lags and is never ahead. */
	u64 after = pmupipe_clock_cycles();
	u64 cycles = after - clock->base_cycles;
	s64 error_ns = now_ns - clock->base_ns - to_ns(clock, cycles);
	bool agrees = abs(error_ns) < TOLERANCE_NS && to_ns(clock, after - before) < TOLERANCE_NS;
	u64 latest_ns = clock->base_ns + to_ns(clock, min(cycles, clock->max_cycles));
	u32 frequency = arch_timer_get_cntfrq();

	clock->to_sched_clock_ns = local_clock() - now_ns;
	/* Time must not go back if the counter was a little fast, nor leap if the counter did. */
	now_ns = clamp(latest_ns, now_ns, now_ns + MAX_LEAD_NS);
	if (!clock->mult && frequency)
		clock->mult = ((u64)NSEC_PER_SEC << PMUPIPE_CLOCK_SHIFT) / frequency;
	if (READ_ONCE(is_suspending) || has_erratum_handler(read_cntvct_el0) ||
	    !is_kernels_counter())
		agrees = false;

	clock->base_cycles = after;
	clock->base_ns = now_ns;
	clock->max_cycles = agrees ? min_t(u64, 2 * cycles, frequency / SYNCS_PER_S) : 0;
	return now_ns;
}

static void sync_this_cpu(void *unused)
{
	pmupipe_clock_sync(this_cpu_ptr(&pmupipe_clocks));
}

static int on_suspend(struct notifier_block *block, unsigned long action, void *unused)
{
	WRITE_ONCE(is_suspending, action == PM_SUSPEND_PREPARE || action == PM_HIBERNATION_PREPARE);
	on_each_cpu(sync_this_cpu, NULL, true);
	return NOTIFY_OK;
}

static struct notifier_block suspend_notifier = { .notifier_call = on_suspend };

int __init pmupipe_clock_init(void)
{
	return register_pm_notifier(&suspend_notifier);
}

void pmupipe_clock_exit(void)
{
	unregister_pm_notifier(&suspend_notifier);
}
