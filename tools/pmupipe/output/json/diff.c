// SPDX-License-Identifier: MIT
#include "json.h"
#include "output/diff.h"

static const char *const verdict_names[] = { NULL, "pass", "regression", "refused" };

static json_t *number_or_null(double value)
{
	return isfinite(value) ? json_real(value) : json_null();
}

/* Paths and patterns are any bytes. */
static json_t *text_of(const char *bytes)
{
	char *valid = valid_utf8(bytes);
	json_t *text = json_string(valid);

	free(valid);
	return text;
}

static json_t *describe_value(struct value value)
{
	static const char *const qualities[] = { "exact", "estimated", "partial" };
	const struct spread *spread = value.spread;

	if (value.quality == QUALITY_NOT_COUNTED)
		return json_null();
	return json_pack("{s:f,s:o,s:o,s:o,s:s}", "mean", value.mean,
			 "stddev", spread ? json_real(spread_stddev(spread)) : json_null(),
			 "min", spread ? json_count(spread->least) : json_null(),
			 "max", spread ? json_count(spread->most) : json_null(),
			 "quality", qualities[value.quality]);
}

static json_t *describe_change(const struct gate *gate, struct change change)
{
	bool has_spreads = change.values[SIDE_A].spread && change.values[SIDE_B].spread;

	return json_pack("{s:o,s:o,s:o,s:o,s:s?}",
			 "a", describe_value(change.values[SIDE_A]),
			 "b", describe_value(change.values[SIDE_B]),
			 "change_percent", number_or_null(change.percent),
			 "within_noise",
			 has_spreads ? json_boolean(change.within_noise) : json_null(),
			 "verdict", verdict_names[gate_verdict_of(gate, change)]);
}

static json_t *describe_measures(const struct comparison *comparison, const struct gate *gate,
				 const struct subject *subject)
{
	json_t *measures = json_object();

	for (size_t i = 0; i < comparison->nr_measures; i++) {
		struct change change = change_of(comparison, subject, i);

		if (subject_has_measure(subject, i))
			json_object_set_new(measures, comparison->measures[i].name,
					    describe_change(gate, change));
	}
	return measures;
}

static json_t *describe_compared_spans(const struct comparison *comparison, const struct gate *gate)
{
	json_t *spans = json_array();

	for (size_t i = 0; i < comparison->nr_spans; i++) {
		const struct subject *span = comparison->spans[i];
		const char *status = span->nr_runs[SIDE_A] ? "gone" : "new";
		json_t *row;

		row = json_pack("{s:s,s:s,s:s,s:{s:o,s:o},s:o}", "name", span->name,
				"kind", span_kind_name(span->kind),
				"status", subject_is_on_both_sides(span) ? "both" : status,
				"runs", "a", json_count(span->nr_runs[SIDE_A]),
				"b", json_count(span->nr_runs[SIDE_B]),
				"per_run", describe_measures(comparison, gate, span));
		json_array_append_new(spans, checked(row));
	}
	return spans;
}

static json_t *describe_shares(const struct source *source)
{
	json_t *types = json_array();

	for (size_t i = 0; i < source->nr_cores; i++) {
		const struct core_share *type = &source->cores[i];

		json_array_append_new(types, json_pack("{s:s,s:o,s:f}", "pmu", type->cores->pmu,
						       "midr", json_count(type->cores->midr),
						       "share", type->share));
	}
	return types;
}

static json_t *describe_side(const struct comparison *comparison, enum side side)
{
	static const char *const scopes[] = { NULL, "program", "cpus" };
	json_t *captures = json_array();

	for (size_t i = 0; i < comparison->nr_sources; i++) {
		const struct source *source = &comparison->sources[i];

		if (source->side != side)
			continue;
		json_array_append_new(captures,
				      json_pack("{s:o,s:s?,s:o}", "file", text_of(source->path),
						"scope", scopes[source->scope],
						"core_types", describe_shares(source)));
	}
	return captures;
}

static json_t *describe_limits(const struct comparison *comparison)
{
	json_t *limits = json_object();

	for (size_t i = 0; i < comparison->nr_measures; i++)
		if (!isnan(comparison->measures[i].limit_percent))
			json_object_set_new(limits, comparison->measures[i].name,
					    json_real(comparison->measures[i].limit_percent));
	return limits;
}

static json_t *describe_problems(const struct gate *gate)
{
	json_t *problems = json_array();

	for (size_t i = 0; i < gate->nr_problems; i++)
		json_array_append_new(problems, json_pack("{s:s,s:o}",
							  "cause", gate->problems[i].cause,
							  "text", text_of(gate->problems[i].text)));
	return problems;
}

void diff_print_json(const struct comparison *comparison, const struct gate *gate)
{
	const struct subject *totals = &comparison->totals;
	json_t *root;

	root = checked(json_pack("{s:s?,s:o,s:o,s:o,s:o,s:o,s:o,s:o,s:o}",
				 "verdict", verdict_names[gate->verdict],
				 "limits_percent", describe_limits(comparison),
				 "compared", json_count(gate->nr_compared),
				 "regressions", json_count(gate->nr_regressions),
				 "problems", describe_problems(gate),
				 "a", describe_side(comparison, SIDE_A),
				 "b", describe_side(comparison, SIDE_B),
				 "totals", totals->nr_runs[SIDE_A] || totals->nr_runs[SIDE_B] ?
					   describe_measures(comparison, gate, totals) :
					   json_null(),
				 "spans", describe_compared_spans(comparison, gate)));
	json_dumpf(root, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
	putchar('\n');
	json_decref(root);
}
