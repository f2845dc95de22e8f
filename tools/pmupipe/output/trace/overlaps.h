/* SPDX-License-Identifier: MIT */
/* A viewer nests the slices of a lane by their times alone, so overlapping spans need their own. */
#ifndef OUTPUT_TRACE_OVERLAPS_H
#define OUTPUT_TRACE_OVERLAPS_H

#include "read/record.h"
#include "util/map.h"

/* Starts as all zero. */
struct overlaps {
	struct map threads;
	struct map moved;	/* the open spans that are not in their thread's lane */
	uint32_t nr_lanes;
};

/* Lanes are numbered from 1, and 0 is the thread's own. Returns one that is new, or else 0. */
uint32_t overlaps_begin(struct overlaps *overlaps, const struct span *span);
/* Returns the span's lane. */
uint32_t overlaps_end(struct overlaps *overlaps, const struct span *span);
void overlaps_free(struct overlaps *overlaps);

#endif
