/* SPDX-License-Identifier: MIT */
/* A lane for each CPU's threads, for each thread, and for each depth of a thread's spans. */
#ifndef OUTPUT_HTML_LANES_H
#define OUTPUT_HTML_LANES_H

#include <jansson.h>

#include "boxes.h"

struct lanes {
	const struct model *model;
	/* A lane's number is its CPU's, or else PMUPIPE_MAX_CPUS plus its index here. */
	struct lane **all;
	size_t nr;
	size_t nr_span_lanes;
	struct map by_key;
	uint64_t threads_left_out;
	uint64_t runs_left_out;
	struct boxes boxes;
};

void lanes_init(struct lanes *lanes, const struct model *model, const struct closeups *closeups);
/* These keep pointers to the thread and to the span's node. */
void lanes_add_slice(struct lanes *lanes, const struct sched_slice *slice);
void lanes_add_run(struct lanes *lanes, const struct span_run *run);
/* Gives @root "lanes", "labels" and "slices", as assets/decode.js reads them. */
void lanes_describe(struct lanes *lanes, json_t *root);
void lanes_free(struct lanes *lanes);

#endif
