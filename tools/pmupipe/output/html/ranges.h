/* SPDX-License-Identifier: MIT */
/* What the page needs for the tables of a selected range, and for single runs. */
#ifndef OUTPUT_HTML_RANGES_H
#define OUTPUT_HTML_RANGES_H

#include "bins.h"
#include "budget.h"

/* Each has a description for the page, and bins whose keys are places in that. */
struct range_spans {
	const struct model *model;
	uint32_t *numbers;	/* by a node's place: from 1, or 0 if it did not fit */
	json_t *description;
	struct bins bins;
};

struct range_threads {
	const struct model *model;
	struct map numbers;
	json_t *description;
	struct bins bins;
};

struct range_frames {
	const struct model *model;
	struct map frames;
	json_t *description;
	struct bins bins;
};

/* To finish frees all but the result. */
void range_spans_init(struct range_spans *spans, const struct model *model,
		      const struct closeups *closeups);
void range_spans_add(struct range_spans *spans, const struct span_run *run);
json_t *range_spans_finish(struct range_spans *spans);

void range_threads_init(struct range_threads *threads, const struct model *model,
			const struct closeups *closeups);
void range_threads_add(struct range_threads *threads, const struct slice *slice,
		       const struct thread *thread);
json_t *range_threads_finish(struct range_threads *threads);

void range_frames_init(struct range_frames *frames, const struct model *model,
		       const struct closeups *closeups);
void range_frames_add(struct range_frames *frames, const struct sample *sample,
		      const struct thread *thread);
json_t *range_frames_finish(struct range_frames *frames);

/* The longest first, each with those around it, as far as @most allows. NULL past the last. */
const struct span_node **longest_span_nodes(const struct span_tree *tree, size_t most,
					    bool with_operators);

static inline size_t nr_range_events(size_t nr_events)
{
	return MIN(nr_events, MAX_RANGE_EVENTS);
}

#endif
