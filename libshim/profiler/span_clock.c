// SPDX-License-Identifier: MIT
/*
 * Decides how long a thread may go by the counter alone: for twice the time over which it has
 * just agreed with the true clock. So a wrong CNTFRQ_EL0, or another clock source, costs speed
 * and not accuracy. Its instructions are taken out of counts as a constant, so it has no branch.
 */
#include <sys/param.h>

#include "span_clock.h"

/* The error is at most five times this. */
#define TOLERANCE_NS	200
/* No machine freezes its tasks, suspends and thaws them within that. */
#define SYNCS_PER_S	1000

static inline uint64_t to_ns(const struct pmupipe_span_clock *clock, uint64_t cycles)
{
	return (uint64_t)((unsigned __int128)cycles * clock->mult >> PMUPIPE_CLOCK_SHIFT);
}

uint64_t pmupipe_span_clock_sync(struct pmupipe_span_clock *clock)
{
	uint64_t before = pmupipe_timer_cycles();
	uint64_t now_ns = pmupipe_clock_ns(CLOCK_MONOTONIC_RAW);
	/* The later one is the base, so that the clock lags and is never ahead. */
	uint64_t after = pmupipe_timer_cycles();
	uint64_t cycles = after - clock->base_cycles, frequency = pmupipe_timer_frequency();
	uint64_t error_ns = now_ns - clock->base_ns - to_ns(clock, cycles);
	uint64_t worst_ns = MAX(MIN(error_ns, -error_ns), to_ns(clock, after - before));

	/* Time must not go back, even if the counter was a little fast. */
	clock->base_ns = MAX(now_ns, clock->base_ns + to_ns(clock, MIN(cycles, clock->max_cycles)));
	clock->base_cycles = after;
	clock->max_cycles = MIN(2 * cycles, frequency / SYNCS_PER_S) * (worst_ns < TOLERANCE_NS);
	clock->mult = (NS_PER_S << PMUPIPE_CLOCK_SHIFT) / MAX(frequency, 1);
	return clock->base_ns;
}
