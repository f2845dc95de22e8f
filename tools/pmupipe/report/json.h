/* SPDX-License-Identifier: MIT */
/* The parts of the report for scripts. A key, once released, stays. */
#ifndef REPORT_JSON_H
#define REPORT_JSON_H

#include <jansson.h>

#include "report.h"
#include "util/memory.h"

static inline json_t *json_count(uint64_t value)
{
	return value <= INT64_MAX ? json_integer((json_int_t)value) : json_real((double)value);
}

/* Gives @object the keys of its events, which json_add_figure() then fills. */
void json_begin_figures(json_t *object);
void json_add_figure(json_t *object, const char *event, struct figure figure);

/* Adds "threads" and the keys that go with it. */
void describe_threads(json_t *root, const struct report *report);
json_t *describe_clients(const struct report *report);
json_t *describe_counters(const struct report *report);
json_t *describe_suspects(const struct report *report);
json_t *describe_spans(const struct span_tree *spans);
json_t *describe_span_ways(const struct span_tree *spans);

#endif
