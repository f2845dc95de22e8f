/* SPDX-License-Identifier: MIT */
/* The parts of the report for scripts. A key, once released, stays. */
#ifndef OUTPUT_JSON_JSON_H
#define OUTPUT_JSON_JSON_H

#include <jansson.h>

#include "model/rows.h"
#include "util/memory.h"

static inline json_t *json_count(uint64_t value)
{
	return value <= INT64_MAX ? json_integer((json_int_t)value) : json_real((double)value);
}

/* Gives @object the keys of the first @nr_events and of the metrics. Takes over @row. */
void json_add_row(json_t *object, const struct report *report, struct row row, size_t nr_events);
json_t *describe_name(const struct thread *thread);
json_t *describe_findings(const struct report *report);
json_t *describe_trigger(const struct report *report);

/* Adds "threads" and the keys that go with it. */
void describe_threads(json_t *root, const struct report *report);
json_t *describe_clients(const struct report *report);
json_t *describe_counters(const struct report *report);
json_t *describe_suspects(const struct report *report);
json_t *describe_spans(const struct report *report, const struct span_tree *spans);
json_t *describe_unfinished(const struct report *report);
json_t *describe_span_ways(const struct span_tree *spans);

#endif
