/* SPDX-License-Identifier: MIT */
/*
 * The library's own instructions, which are no part of a span's. Those of the fast paths
 * are measured once, for readers to take out. Slow paths are measured each time.
 */
#ifndef PMUPIPE_PROFILER_OVERHEAD_H
#define PMUPIPE_PROFILER_OVERHEAD_H

#include "codec/spans.h"
#include "registers.h"

/* For user space, for the kernel and for both, and one to spare. */
#define PMUPIPE_MAX_OVERHEADS	4

struct pmupipe_frame;
struct pmupipe_thread;

struct pmupipe_overhead {
	unsigned int nr;
	struct pmupipe_span_overhead events[PMUPIPE_MAX_OVERHEADS];
	struct pmupipe_call_costs calls[PMUPIPE_MAX_OVERHEADS];
	/* What a slow path takes outside its own two readings, beyond a fast one. */
	uint32_t slow[PMUPIPE_MAX_OVERHEADS];
	uint32_t sync[PMUPIPE_MAX_OVERHEADS];	/* and what syncing the clock adds to an edge */
};

struct pmupipe_pause {
	uint64_t counted;
	uint64_t epoch;
	uint64_t counts[PMUPIPE_MAX_OVERHEADS];
};

/* For the calling thread's new counters, in a slow path and without the lock. */
void pmupipe_overhead_measure(struct pmupipe_thread *thread);
void pmupipe_read_for_pause(struct pmupipe_thread *thread, struct pmupipe_pause *pause);
void pmupipe_discount_pause(struct pmupipe_thread *thread, const struct pmupipe_pause *pause);
/* Returns the time. The spans from @innermost outward do not count the call. */
uint64_t pmupipe_sync_clock(struct pmupipe_thread *thread, struct pmupipe_frame *innermost);
/* Takes the edges of a span that no reader will see out of those that are open. */
void pmupipe_discount_span(struct pmupipe_thread *thread, enum pmupipe_span_entry entry);

/* The spans that are open on @thread, which may be NULL, count no instructions between these. */
static inline void pmupipe_pause(struct pmupipe_thread *thread, struct pmupipe_pause *pause)
{
	if (PMUPIPE_HAS_COUNTERS)
		pmupipe_read_for_pause(thread, pause);
}

static inline void pmupipe_unpause(struct pmupipe_thread *thread, const struct pmupipe_pause *pause)
{
	if (PMUPIPE_HAS_COUNTERS && pause->counted)
		pmupipe_discount_pause(thread, pause);
}

#endif
