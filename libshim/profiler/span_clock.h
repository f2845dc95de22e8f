/* SPDX-License-Identifier: MIT */
/*
 * CLOCK_MONOTONIC_RAW for a sixth of its cost. Nobody steers that clock, so for a
 * millisecond after one true reading it follows from the generic timer's counter.
 */
#ifndef PMUPIPE_PROFILER_SPAN_CLOCK_H
#define PMUPIPE_PROFILER_SPAN_CLOCK_H

#include "base/clock.h"
#include "registers.h"

#define PMUPIPE_CLOCK_SHIFT	32

/* One thread's. All zero, it only reads the true clock. */
struct pmupipe_span_clock {
	uint64_t base_cycles;
	uint64_t max_cycles;	/* for which the base holds; 0 while the counter is not trusted */
	uint64_t base_ns;
	uint64_t mult;
};

/* Lets it use the counter, unless the kernel traps that for an erratum. It may be repeated. */
void pmupipe_span_clock_init(struct pmupipe_span_clock *clock);
/* Reads the true clock, or returns the latest time that @clock has given if that is later. */
uint64_t pmupipe_span_clock_sync(struct pmupipe_span_clock *clock);

/* False if it must be synced. */
__attribute__((always_inline))
static inline bool pmupipe_span_clock_peek(const struct pmupipe_span_clock *clock, uint64_t *now_ns)
{
	uint64_t cycles;

	if (!PMUPIPE_HAS_COUNTERS) {
		*now_ns = pmupipe_clock_ns(CLOCK_MONOTONIC_RAW);
		return true;
	}
	if (__builtin_expect(!clock->mult, 0))
		return false;
	cycles = pmupipe_timer_cycles() - clock->base_cycles;
	*now_ns = clock->base_ns + (cycles * clock->mult >> PMUPIPE_CLOCK_SHIFT);
	return __builtin_expect(cycles < clock->max_cycles, 1);
}

#endif
