/* SPDX-License-Identifier: MIT */
/* The boxes in a page's lanes. When there are too many, short neighbours are merged. */
#ifndef OUTPUT_HTML_BOXES_H
#define OUTPUT_HTML_BOXES_H

#include "closeups.h"

struct box {
	uint64_t start_ns;
	uint64_t end_ns;
	uint64_t busy_ns;	/* these four are for boxes_add() to fill in */
	uint64_t longest_ns;
	uint32_t count;
	uint32_t closeup;	/* counted from 1; 0 if it is in none */
	uint32_t lane;
	const void *subject;	/* of the longest */
	bool unfinished;	/* the same */
};

struct boxes {
	const struct closeups *closeups;
	struct box *all;
	size_t nr;
	size_t *latest;		/* by lane: the index of its last, plus 1 */
	size_t nr_lanes;
	/* Those that start in one cell are merged. Outside closeups, and inside; 0 for no cells. */
	unsigned int cell_bits[2];
};

void boxes_init(struct boxes *boxes, const struct closeups *closeups, size_t nr_lanes);
/* In any order. */
void boxes_add(struct boxes *boxes, struct box box);
/* Leaves at most MAX_BOXES, by lane and then by start. */
void boxes_finish(struct boxes *boxes);
void boxes_free(struct boxes *boxes);

#endif
