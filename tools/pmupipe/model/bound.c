// SPDX-License-Identifier: MIT
/* Whether memory holds back a piece of work, by the most direct evidence that was recorded. */
#include <math.h>

#include "codec/events.h"
#include "operators.h"

#define L2D_CACHE_REFILL	0x17
#define LL_CACHE_MISS_RD	0x37
#define STALL_BACKEND_MEM	0x4005
#define STALL_BACKEND_MEMBOUND	0x8164

/*
 * A line from memory takes some hundreds of cycles, and a core has about ten under way. So at
 * one miss in a hundred cycles, misses take about a third of the time.
 */
#define STALL_SHARE		0.3
#define MISSES_PER_CYCLE	0.01

static const struct {
	uint32_t code;
	double per_cycle;
} evidence[] = {
	{ STALL_BACKEND_MEMBOUND, STALL_SHARE },
	{ STALL_BACKEND_MEM, STALL_SHARE },
	{ LL_CACHE_MISS_RD, MISSES_PER_CYCLE },
	{ L2D_CACHE_REFILL, MISSES_PER_CYCLE },
};

/* Estimates will do, so the two need not have counted at the same times. */
static double per_cycle(const struct capture_event *events, size_t nr_events,
			const struct scaled_count *counts, uint32_t code)
{
	for (size_t i = 0; i < nr_events; i++)
		for (size_t j = 0; events[i].code == code && j < nr_events; j++)
			if (events[j].code == PMUPIPE_CPU_CYCLES &&
			    events[j].flags == events[i].flags && counts[j].total &&
			    MAX(count_quality(counts[i]), count_quality(counts[j])) <=
			    QUALITY_ESTIMATED)
				return (double)counts[i].total / (double)counts[j].total;
	return NAN;
}

enum bound bound_of(const struct capture_event *events, size_t nr_events,
		    const struct scaled_count *counts)
{
	for (size_t i = 0; i < ARRAY_SIZE(evidence); i++) {
		double rate = per_cycle(events, nr_events, counts, evidence[i].code);

		if (!isnan(rate))
			return rate >= evidence[i].per_cycle ? BOUND_MEMORY : BOUND_CORE;
	}
	return BOUND_UNKNOWN;
}
