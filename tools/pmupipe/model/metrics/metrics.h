/* SPDX-License-Identifier: MIT */
/* The metrics of a capture: each core type's formula, bound to the events that were recorded. */
#ifndef MODEL_METRICS_METRICS_H
#define MODEL_METRICS_METRICS_H

#include "model/scaled_count.h"
#include "sources.h"
#include "util/text.h"

struct metric {
	char *name;		/* with the modifier of its events, like "ipc:u" */
	const char *units;
	const char *description;
	const char *next;	/* in the top-down tree, the -M that looks deeper; or "" */
	bool is_uniform;	/* all core types have the same formula */
	size_t nr_types;
	struct binding *by_type;
};

struct metrics {
	struct metric *all;
	size_t nr;
	struct catalogs catalogs;
};

struct metric_value {
	double value;		/* NaN if it is not available */
	bool estimated;
};

/*
 * Takes the metrics that @options name, or else those that were chosen when recording and all
 * others whose events are there. A wrong option ends the program.
 */
void metrics_load(struct metrics *metrics, const struct description *description,
		  const struct metric_options *options);
void metrics_free(struct metrics *metrics);

/*
 * Available only if all its events counted throughout, or at the same times. @core_type is as
 * from description_core_type(); ANY_CORE_TYPE needs the same formula on all types.
 */
struct metric_value metric_evaluate(const struct metric *metric, size_t core_type,
				    const struct scaled_count *by_event);
/* Whether the capture has all of its events, for some core type. */
bool metric_has_inputs(const struct metric *metric);
/* Like "1.25", "~0.031" or "n/a". */
struct short_text as_metric(struct metric_value value);

#endif
