// SPDX-License-Identifier: MIT
/*
 * Decides how long a thread may go by the counter alone: for twice the time over which it has
 * just agreed with the true clock. So a wrong CNTFRQ_EL0, or another clock source, costs speed
 * and not accuracy. A sync is taken out of counts as a constant, so its length never varies.
 */
#include <sys/param.h>

#include "span_clock.h"

/* The error is at most five times this. */
#define TOLERANCE_NS	200
/* No machine freezes its tasks, suspends and thaws them within that. */
#define MAX_TRUSTED_NS	NS_PER_MS
#define PROBES		8

static inline uint64_t to_ns(const struct pmupipe_span_clock *clock, uint64_t cycles)
{
	return (uint64_t)((__uint128_t)cycles * clock->mult >> PMUPIPE_CLOCK_SHIFT);
}

/* 0 if no reading of the true clock is ever quick enough to check the counter by. */
static uint64_t probe_mult(void)
{
	uint64_t frequency = pmupipe_timer_frequency();

	for (int i = 0; frequency && i < PROBES; i++) {
		uint64_t before = pmupipe_timer_cycles();

		pmupipe_clock_ns(CLOCK_MONOTONIC_RAW);
		if (pmupipe_timer_cycles() - before < frequency * TOLERANCE_NS / NS_PER_S)
			return (NS_PER_S << PMUPIPE_CLOCK_SHIFT) / frequency;
	}
	return 0;
}

void pmupipe_span_clock_init(struct pmupipe_span_clock *clock)
{
	/* One for the process, so that every thread's spans have the overhead that was measured. */
	static uint64_t mult = UINT64_MAX;
	uint64_t unknown = UINT64_MAX;

	if (__atomic_load_n(&mult, __ATOMIC_RELAXED) == unknown)
		__atomic_compare_exchange_n(&mult, &unknown, probe_mult(), false, __ATOMIC_RELAXED,
					    __ATOMIC_RELAXED);
	clock->mult = __atomic_load_n(&mult, __ATOMIC_RELAXED);
}

static inline uint64_t compare_with_counter(struct pmupipe_span_clock *clock)
{
	uint64_t before = pmupipe_timer_cycles();
	uint64_t now_ns = pmupipe_clock_ns(CLOCK_MONOTONIC_RAW);
	/* The later one is the base, so that the clock lags and is never ahead. */
	uint64_t after = pmupipe_timer_cycles();
	uint64_t cycles = after - clock->base_cycles;
	uint64_t most_cycles = (MAX_TRUSTED_NS << PMUPIPE_CLOCK_SHIFT) / clock->mult;
	uint64_t error_ns = now_ns - clock->base_ns - to_ns(clock, cycles);
	uint64_t worst_ns = MAX(MIN(error_ns, -error_ns), to_ns(clock, after - before));

	/* Time must not go back, even if the counter was a little fast. */
	clock->base_ns = MAX(now_ns, clock->base_ns + to_ns(clock, MIN(cycles, clock->max_cycles)));
	clock->base_cycles = after;
	clock->max_cycles = MIN(2 * cycles, most_cycles) * (worst_ns < TOLERANCE_NS);
	return clock->base_ns;
}

uint64_t pmupipe_span_clock_sync(struct pmupipe_span_clock *clock)
{
	return PMUPIPE_HAS_COUNTERS && clock->mult ? compare_with_counter(clock) :
						     pmupipe_clock_ns(CLOCK_MONOTONIC_RAW);
}
