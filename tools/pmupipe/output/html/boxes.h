/* SPDX-License-Identifier: MIT */
/* The boxes in a page's lanes. When there are too many, short neighbours are merged. */
#ifndef OUTPUT_HTML_BOXES_H
#define OUTPUT_HTML_BOXES_H

#include "closeups.h"

struct slice {
	uint64_t start_ns;
	uint64_t end_ns;
	uint64_t busy_ns;	/* these four are for slices_add() to fill in */
	uint64_t longest_ns;
	uint32_t count;
	uint32_t closeup;	/* counted from 1; 0 if it is in none */
	uint32_t lane;
	const void *subject;	/* of the longest */
	bool unfinished;	/* the same */
};

struct slices {
	const struct closeups *closeups;
	struct slice *all;
	size_t nr;
	size_t *latest;		/* by lane: the index of its last, plus 1 */
	size_t nr_lanes;
	/* Those that start in one cell are merged. Outside closeups, and inside; 0 for no cells. */
	unsigned int cell_bits[2];
};

void slices_init(struct slices *slices, const struct closeups *closeups, size_t nr_lanes);
/* In any order. */
void slices_add(struct slices *slices, struct slice slice);
/* Leaves at most MAX_SLICES, by lane and then by start. */
void slices_finish(struct slices *slices);
void slices_free(struct slices *slices);

#endif
