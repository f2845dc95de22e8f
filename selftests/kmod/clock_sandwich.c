// SPDX-License-Identifier: GPL-2.0-only
/* Reads the module's clock between two readings of the raw one, in bursts, while it is loaded. */
#include <linux/module.h>
#include <linux/random.h>

/* NOLINTNEXTLINE(bugprone-suspicious-include): the module exports nothing */
#include "../../kmod/clock.c"
#include "../../kmod/compat.h"

#define BURST		64

static unsigned long worst_ns, nr_fast, nr_all, nr_backward;
module_param(worst_ns, ulong, 0400);
module_param(nr_fast, ulong, 0400);
module_param(nr_all, ulong, 0400);
module_param(nr_backward, ulong, 0400);

static int ppm;
module_param(ppm, int, 0400);
MODULE_PARM_DESC(ppm, "how far the counter's stated frequency is off");

static bool leaps;
module_param(leaps, bool, 0400);
MODULE_PARM_DESC(leaps, "whether the counter leaps now and then");

static struct hrtimer timer;

static enum hrtimer_restart compare(struct hrtimer *unused)
{
	struct pmupipe_clock *clock = this_cpu_ptr(&pmupipe_clocks);
	u64 before_ns, now_ns, after_ns;
	static u64 last_ns;

	if (!nr_all++) {
		pmupipe_clock_sync(clock);
		clock->mult += (s64)clock->mult * ppm / 1000000;
	}
	/* As when a guest's offset is loaded on a host without VHE. */
	if (leaps && nr_all % BURST == BURST / 2)
		clock->base_cycles += U32_MAX;
	before_ns = ktime_get_raw_ns();
	if (pmupipe_clock_peek(clock, &now_ns))
		nr_fast++;
	else
		now_ns = pmupipe_clock_sync(clock);
	after_ns = ktime_get_raw_ns();

	worst_ns = max_t(s64, worst_ns, max_t(s64, before_ns - now_ns, now_ns - after_ns));
	nr_backward += now_ns < last_ns;
	last_ns = now_ns;
	/* Steps of every size, from a microsecond to more than the counter is trusted for. */
	hrtimer_forward_now(&timer, nr_all % BURST ? NSEC_PER_USEC << get_random_u32() % 15 :
						     4 * NSEC_PER_SEC);
	return HRTIMER_RESTART;
}

static int __init sandwich_init(void)
{
	int err = pmupipe_clock_init();

	if (err)
		return err;
	hrtimer_setup(&timer, compare, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	hrtimer_start(&timer, NSEC_PER_USEC, HRTIMER_MODE_REL_PINNED_HARD);
	return 0;
}
module_init(sandwich_init);

static void __exit sandwich_exit(void)
{
	hrtimer_cancel(&timer);
	pmupipe_clock_exit();
}
module_exit(sandwich_exit);

MODULE_DESCRIPTION("Compares pmupipe's clock with the raw clock, for its tests");
MODULE_LICENSE("GPL");
