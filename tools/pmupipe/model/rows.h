/* SPDX-License-Identifier: MIT */
/* The counts of a CPU, a core type, a thread or a span in one shape, as every table takes them. */
#ifndef MODEL_ROWS_H
#define MODEL_ROWS_H

#include "model.h"

struct row {
	struct scaled_count *counts;	/* of all events. Free it with free() */
	size_t core_type;
	bool interpolated;
};

struct row row_of_cpu(const struct model *model, const struct cpu_total *total);
/* Of all CPUs, for ANY_CORE_TYPE. */
struct row row_of_core_type(const struct model *model, size_t type);
/* perf events count a program exactly, but cannot be read as its threads take turns. */
bool is_part_of_program(const struct model *model, const struct work *work);
struct row row_of_work(const struct model *model, const struct work *work);
struct row row_of_usage(const struct model *model, const struct usage *usage, size_t type);
struct row row_of_span(const struct model *model, const struct span_node *node);
/* What it counted itself, as a statistical share. */
struct row row_of_function(const struct model *model, const struct function_total *function);
/* What a function's ratios may be taken from. Nothing is counted if that is too little. */
struct row row_of_intervals(const struct model *model, const struct function_total *function);
struct metric_value row_metric(struct row row, const struct metric *metric);

/* How much of @event went to one of @amount. NaN unless it was counted throughout. */
struct metric_value row_per_unit(struct row row, size_t event, double amount);

/* Whether the first @nr_events have instructions and cycles of the same privilege levels. */
bool has_ipc(const struct description *description, size_t nr_events);
/* Of those two. NaN unless both were counted throughout, or at the same times. */
struct metric_value counts_ipc(const struct description *description, size_t nr_events,
			       const struct scaled_count *counts);

#endif
