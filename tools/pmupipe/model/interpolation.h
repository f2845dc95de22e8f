/* SPDX-License-Identifier: MIT */
/*
 * What a client's process, or a thread of it, counts between two moments, interpolated within
 * slices. The cost of a moment does not depend on the number of CPUs.
 */
#ifndef MODEL_INTERPOLATION_H
#define MODEL_INTERPOLATION_H

#include "read/reader.h"
#include "scaled_count.h"
#include "util/heap.h"
#include "util/map.h"

struct interpolation {
	const struct description *description;
	size_t nr_totals;
	struct map accounts;
	struct cpu_slice *by_cpu[PMUPIPE_MAX_CPUS];
	struct heap heap;		/* of those, by when their rates next change */
	uint64_t *scratch;
	uint64_t until_ns;		/* of the slices so far */
	/* The same for those of no known owner, without and with any that began just now. */
	uint64_t unknown_until_ns[2];
	uint64_t unknown_since_ns;
};

/* A moment, which has interpolation_mark_bytes(). */
struct mark;

void interpolation_init(struct interpolation *interpolation, const struct reader *reader);
void interpolation_free(struct interpolation *interpolation);
/* It takes every slice, and then the moments up to the next one's start. */
void interpolation_add(struct interpolation *interpolation, const struct slice *slice);

size_t interpolation_mark_bytes(const struct interpolation *interpolation);
/* For a process or, if the capture is multiplexed, for its thread @tid unless that is 0. */
void interpolation_mark(struct interpolation *interpolation, struct mark *mark, uint32_t pid,
			uint32_t tid, uint64_t now_ns);
/*
 * Fills in @counts, by event: not scaled, and NaN where it is not known. False if none is.
 * If the capture is multiplexed, also fills in pools_per_event() @pools for each event.
 */
bool interpolation_since(struct interpolation *interpolation, const struct mark *mark,
			 uint64_t now_ns, double *counts, struct mux_pool *pools);

/* One for CPUs that do not multiplex, one for each core type, and one for any other type. */
static inline size_t pools_per_event(const struct description *description)
{
	return description->nr_cores + 2;
}

#endif
