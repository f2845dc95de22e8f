// SPDX-License-Identifier: MIT
#include "json.h"
#include "read/ending.h"

static void put_value(struct json_out *out, json_t *value, const char *new_line)
{
	char *text = checked(json_dumps(checked(value), JSON_INDENT(2) | JSON_ENSURE_ASCII |
							JSON_ENCODE_ANY | out->flags));
	const char *line = text;

	for (const char *end; (end = strchr(line, '\n')); line = end + 1) {
		fwrite_unlocked(line, 1, end - line, out->file);
		fputs_unlocked(new_line, out->file);
	}
	fputs(line, out->file);
	free(text);
	json_decref(value);
}

static void end_list(struct json_out *out)
{
	if (out->is_in_list)
		fputs(out->has_members ? "\n  ]" : "]", out->file);
	out->is_in_list = false;
	out->has_members = false;
}

static void put_key(struct json_out *out, const char *key)
{
	end_list(out);
	fprintf(out->file, "%c\n  \"%s\": ", out->has_keys ? ',' : '{', key);
	out->has_keys = true;
}

void json_put(struct json_out *out, const char *key, json_t *value)
{
	put_key(out, key);
	put_value(out, value, "\n  ");
}

void json_put_list(struct json_out *out, const char *key)
{
	put_key(out, key);
	fputc('[', out->file);
	out->is_in_list = true;
}

void json_put_member(struct json_out *out, json_t *value)
{
	fputs(out->has_members ? ",\n    " : "\n    ", out->file);
	out->has_members = true;
	put_value(out, value, "\n    ");
}

void json_end(struct json_out *out)
{
	end_list(out);
	fputs("\n}\n", out->file);
}

json_t *json_count_if(bool is_known, uint64_t value)
{
	return is_known ? json_count(value) : json_null();
}

json_t *json_finite(double value)
{
	return json_real(value) ?: json_null();
}

json_t *json_percentile(const struct histogram *values, unsigned int percent)
{
	return json_count_if(values->count, histogram_percentile(values, percent));
}

json_t *json_exit_status(const struct description *description)
{
	int status = ending_of(description).exit_status;

	return json_count_if(status != NO_EXIT_STATUS, status);
}

json_t *json_text(const char *bytes)
{
	char *valid = valid_utf8(bytes);
	json_t *text = json_string(valid);

	free(valid);
	return text;
}

json_t *json_add_row(json_t *object, const struct model *model, struct row row, size_t nr_events)
{
	json_t *totals = json_object(), *coverage = json_object(), *raw_totals = json_object();
	json_t *scaled_coverage = json_object(), *metrics = json_object();
	bool is_estimated = row.interpolated;

	for (size_t i = 0; i < nr_events; i++) {
		const char *event = model->description->events[i].name;
		struct scaled_count count = row.counts[i];

		json_object_set_new(totals, event, json_count_if(count.counted, count.total));
		json_object_set_new(coverage, event, json_real(count_coverage(count)));
		json_object_set_new(raw_totals, event, json_count_if(count.counted, count.raw));
		json_object_set_new(scaled_coverage, event,
				    json_real(count_scaled_coverage(count)));
		is_estimated |= count.scaled;
	}
	for (size_t i = 0; i < model->metrics.nr; i++)
		json_object_set_new(metrics, model->metrics.all[i].name,
				    json_finite(row_metric(row, &model->metrics.all[i]).value));
	json_object_update_new(checked(object),
			       json_pack("{s:b,s:o,s:o,s:o,s:o,s:o}", "estimated", is_estimated,
					 "totals", totals, "coverage", coverage,
					 "raw_totals", raw_totals,
					 "scaled_coverage", scaled_coverage, "metrics", metrics));
	free(row.counts);
	return object;
}
