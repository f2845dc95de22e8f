/* SPDX-License-Identifier: MIT */
/* JSON for scripts, written as it goes. A key, once released, stays. */
#ifndef OUTPUT_JSON_JSON_H
#define OUTPUT_JSON_JSON_H

#include <jansson.h>

#include "model/rows.h"

/* One object, whose lists come a member at a time. Starts as all zero but for the first two. */
struct json_out {
	FILE *file;
	size_t flags;		/* of jansson, beyond the usual ones */
	bool has_keys;
	bool is_in_list;
	bool has_members;
};

/* These take over @value. A list lasts until the next key. */
void json_put(struct json_out *out, const char *key, json_t *value);
void json_put_list(struct json_out *out, const char *key);
void json_put_member(struct json_out *out, json_t *value);
void json_end(struct json_out *out);

static inline json_t *json_count(uint64_t value)
{
	return value <= INT64_MAX ? json_integer((json_int_t)value) : json_real((double)value);
}

/* These are null unless the value is known, or finite. */
json_t *json_count_if(bool is_known, uint64_t value);
json_t *json_finite(double value);
json_t *json_percentile(const struct histogram *values, unsigned int percent);
json_t *json_exit_status(const struct description *description);
/* Any bytes. */
json_t *json_text(const char *bytes);

/* Gives @object the keys of the first @nr_events and of the metrics. Takes over @row. */
json_t *json_add_row(json_t *object, const struct model *model, struct row row, size_t nr_events);

/* The amounts, their rates over @time_ns, and what each unit took of the events in @row. */
json_t *json_values(const struct model *model, const struct span_values *values, struct row row,
		    uint64_t time_ns);

/* The parts of the report. */
void put_clients(struct json_out *out, const struct model *model);
void put_counters(struct json_out *out, const struct model *model);
void put_spans(struct json_out *out, const struct model *model);
void put_operators(struct json_out *out, const struct model *model);
void put_unfinished(struct json_out *out, const struct model *model);
void put_functions(struct json_out *out, const struct model *model);
void put_findings(struct json_out *out, const struct model *model);
void put_threads(struct json_out *out, const struct model *model);

#endif
