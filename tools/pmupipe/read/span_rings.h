/* SPDX-License-Identifier: MIT */
/* Follows the rings in which one client's threads left their spans. */
#ifndef READ_SPAN_RINGS_H
#define READ_SPAN_RINGS_H

#include "model/interpolation.h"
#include "model/span_tree.h"
#include "open_spans.h"

struct span_rings {
	struct span_tree *spans;
	void *by_number;
	uint64_t drops;		/* in the client */
	uint32_t drop_causes;
	uint64_t orphans;	/* spans whose names are missing from the file */
	void *paths;		/* by id, of all rings */
	struct open_spans open;
	struct span_ring *current;
	struct span_share *shares;

	/* To look up the turns of a run, in a multiplexed capture. */
	struct process_series *series;
	uint32_t pid;
	uint64_t to_raw_ns;
	double *interpolated;		/* by event */
	struct turn_pool *pools;	/* by event and pool, as is the next */
	struct turn_pool *self_pools;
};

/* Takes a packet of spans up to what the ring held. */
void span_rings_begin(struct span_rings *rings, struct pmupipe_reader *body);
/* The next run, valid until the next call. False at the end, or if @body has failed. */
bool span_rings_next(struct span_rings *rings, struct pmupipe_reader *body, struct span_run *run);
/* Once, after the last packet. */
void span_rings_finish(struct span_rings *rings, void (*on_unfinished)(void *, struct span_run *),
		       void *context);
void span_rings_free(struct span_rings *rings);

#endif
