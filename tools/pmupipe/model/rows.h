/* SPDX-License-Identifier: MIT */
/* The figures of a CPU, a core type, a thread or a span in one shape, as metrics take them. */
#ifndef MODEL_ROWS_H
#define MODEL_ROWS_H

#include "model.h"

struct row {
	struct figure *figures;	/* by event, as for metrics. Free it with free() */
	size_t core_type;
	bool interpolated;
};

struct row row_of_cpu(const struct report *report, const struct cpu_total *total);
/* Of all CPUs, for ANY_CORE_TYPE. */
struct row row_of_core_type(const struct report *report, size_t type);
struct row row_of_work(const struct report *report, const struct work *work);
struct row row_of_usage(const struct report *report, const struct usage *usage, size_t type);
struct row row_of_span(const struct report *report, const struct span_tree *spans,
		       const struct span_node *node);
struct metric_value row_metric(struct row row, const struct metric *metric);

/* The time that the CPUs of that type were sampled for, added up. */
uint64_t core_type_time_ns(const struct report *report, size_t type);

#endif
