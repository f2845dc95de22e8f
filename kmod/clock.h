/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * CLOCK_MONOTONIC_RAW for a sixth of its cost. Nobody steers that clock, so for a few
 * milliseconds after one true reading it follows from the generic timer's counter.
 */
#ifndef PMUPIPE_CLOCK_H
#define PMUPIPE_CLOCK_H

#include <linux/percpu.h>
#include <asm/barrier.h>
#include <asm/sysreg.h>

#define PMUPIPE_CLOCK_SHIFT	32

/* One for each CPU, which alone uses it, with interrupts off. */
struct pmupipe_clock {
	u64 base_cycles;
	u64 max_cycles;		/* for which the base holds; 0 while the counter is not trusted */
	u64 base_ns;
	u64 mult;
	u64 to_sched_clock_ns;	/* what to add to a raw time */
};

DECLARE_PER_CPU(struct pmupipe_clock, pmupipe_clocks);

int pmupipe_clock_init(void);
void pmupipe_clock_exit(void);
/* Reads the true clock. No result of @clock, or of ktime_get_raw_ns(), has been later. */
u64 pmupipe_clock_sync(struct pmupipe_clock *clock);

static __always_inline u64 pmupipe_clock_cycles(void)
{
	isb();
	return read_sysreg(cntvct_el0);
}

/* False if it must be synced. */
static __always_inline bool pmupipe_clock_peek(const struct pmupipe_clock *clock, u64 *now_ns)
{
	u64 cycles = pmupipe_clock_cycles() - clock->base_cycles;

	*now_ns = clock->base_ns + (cycles * clock->mult >> PMUPIPE_CLOCK_SHIFT);
	return likely(cycles < clock->max_cycles);
}

static __always_inline u64 pmupipe_clock_read(struct pmupipe_clock *clock)
{
	u64 now_ns;

	return pmupipe_clock_peek(clock, &now_ns) ? now_ns : pmupipe_clock_sync(clock);
}

#endif
