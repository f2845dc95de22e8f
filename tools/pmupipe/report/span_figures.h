/* SPDX-License-Identifier: MIT */
/* What can honestly be said of a span's counts. */
#ifndef REPORT_SPAN_FIGURES_H
#define REPORT_SPAN_FIGURES_H

#include <math.h>

#include "analysis/ipc.h"
#include "analysis/span_tree.h"

struct span_figure {
	double coverage;	/* the share of the runs that it stands for; 0 if not counted */
	bool estimated;
	uint64_t total;
	uint64_t self;
};

static inline uint64_t rounded_count(double estimate)
{
	return (uint64_t)round(fmin(fmax(estimate, 0), 0x1p63));
}

/* What the whole process counted during the span. */
static inline struct span_figure process_figure(const struct span_node *node, size_t event)
{
	const struct span_count *count = &node->counts[event];

	return (struct span_figure) {
		(double)count->process_runs / (double)(node->total.times.count ?: 1), true,
		rounded_count(count->process), rounded_count(count->process_self),
	};
}

/* A span counts for itself. A timeline has only times, so a layer gets its process's counts. */
static inline struct span_figure own_figure(const struct span_node *node, size_t event)
{
	const struct span_count *count = &node->counts[event];

	if (node->kind != SPAN_PLAIN && !count->parts)
		return process_figure(node, event);
	return (struct span_figure) {
		(double)count->parts / (double)(node->total.parts ?: 1), false,
		count->total, count->self,
	};
}

/* NaN unless both cover every run. */
static inline double span_ipc(const struct span_tree *spans, const struct span_node *node)
{
	struct ipc_events ipc = find_ipc_events(spans->events, spans->nr_events);
	struct span_figure instructions, cycles;

	if (ipc.cycles == NO_EVENT)
		return NAN;
	instructions = own_figure(node, ipc.instructions);
	cycles = own_figure(node, ipc.cycles);
	if (instructions.coverage < 1 || cycles.coverage < 1 || !cycles.total)
		return NAN;
	return (double)instructions.total / (double)cycles.total;
}

static inline bool span_is_too_short(const struct span_node *node)
{
	return 2 * node->total.short_runs > node->total.times.count;
}

#endif
