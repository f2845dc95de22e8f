// SPDX-License-Identifier: GPL-2.0-only
/* The floor for any sampler: a timer like pmupipe's that does nothing, on the CPU that loads it. */
#include <linux/module.h>

#include "compat.h"

static struct hrtimer timer;

static unsigned int period_ns = 100 * NSEC_PER_USEC;
module_param(period_ns, uint, 0444);

static unsigned long ticks;
module_param(ticks, ulong, 0444);

static enum hrtimer_restart tick(struct hrtimer *expired)
{
	ticks++;
	hrtimer_forward_now(expired, period_ns);
	return HRTIMER_RESTART;
}

static int __init empty_timer_init(void)
{
	if (period_ns < 10 * NSEC_PER_USEC)
		return -ERANGE;
	hrtimer_setup(&timer, tick, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_PINNED_HARD);
	/* On the grid, so that it shares as many interrupts with the scheduler's tick. */
	hrtimer_start(&timer, roundup(ktime_get_ns(), period_ns), HRTIMER_MODE_ABS_PINNED_HARD);
	return 0;
}

static void __exit empty_timer_exit(void)
{
	hrtimer_cancel(&timer);
}

module_init(empty_timer_init);
module_exit(empty_timer_exit);

MODULE_DESCRIPTION("An empty timer, for pmupipe's benchmarks");
MODULE_LICENSE("GPL");
