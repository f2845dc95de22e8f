/* SPDX-License-Identifier: MIT */
/* What can honestly be said of a span's counts. */
#ifndef MODEL_SPAN_COUNTS_H
#define MODEL_SPAN_COUNTS_H

#include <math.h>

#include "ipc.h"
#include "span_tree.h"

/* Its shares are of the span's runs, and within those of the time. */
static inline struct figure span_figure(const struct span_tree *spans, const struct span_node *node,
					size_t event, enum span_view view)
{
	const struct span_count *count = &node->counts[event];
	const uint64_t raw[NR_SPAN_VIEWS] = {
		count->total, count->self, rounded_count(count->process),
		rounded_count(count->process_self),
	};
	uint64_t parts = count->parts - (view == SPAN_SELF ? count->unknown_selves : 0);
	struct figure figure = span_tree_figure(spans, raw[view], node->pools[view], event);
	double runs = view < SPAN_PROCESS ?
		      (double)parts / (double)(node->total.parts ?: 1) :
		      (double)count->process_runs / (double)(node->total.times.count ?: 1);

	figure.counted &= runs > 0;
	figure.counted_part = runs * figure_coverage(figure);
	figure.scaled_part = runs * figure_scaled_coverage(figure);
	figure.whole = 1;
	return figure;
}

/* A span counts for itself. A timeline has only times, so a layer gets its process's counts. */
static inline enum span_view own_view(const struct span_node *node, size_t event)
{
	return node->kind != SPAN_PLAIN && !node->counts[event].parts ? SPAN_PROCESS : SPAN_TOTAL;
}

static inline enum span_view self_view(enum span_view view)
{
	return view == SPAN_PROCESS ? SPAN_PROCESS_SELF : SPAN_SELF;
}

static inline struct figure own_figure(const struct span_tree *spans, const struct span_node *node,
				       size_t event)
{
	return span_figure(spans, node, event, own_view(node, event));
}

/* NaN unless both cover every run, or had the same turns. */
static inline double span_ipc(const struct span_tree *spans, const struct span_node *node)
{
	struct ipc_events ipc = find_ipc_events(spans->events, spans->nr_events);

	if (ipc.cycles == NO_EVENT)
		return NAN;
	return figure_ratio(own_figure(spans, node, ipc.instructions),
			    own_figure(spans, node, ipc.cycles));
}

static inline bool span_is_too_short(const struct span_node *node)
{
	return 2 * node->total.short_runs > node->total.times.count;
}

#endif
