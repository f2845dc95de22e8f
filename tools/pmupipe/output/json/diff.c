// SPDX-License-Identifier: MIT
#include "json.h"
#include "output/output.h"

static const char *const verdict_names[] = { NULL, "pass", "regression", "refused" };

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
			 "change_percent", json_finite(change.percent),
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

static void put_compared_spans(struct json_out *out, const struct comparison *comparison,
			       const struct gate *gate)
{
	json_put_list(out, "spans");
	for (size_t i = 0; i < comparison->nr_spans; i++) {
		const struct subject *span = comparison->spans[i];
		const char *status = span->nr_runs[SIDE_A] ? "gone" : "new";
		json_t *row;

		row = json_pack("{s:s,s:s,s:s,s:{s:o,s:o},s:o}", "name", span->name,
				"kind", subject_kind_name(span),
				"status", subject_is_on_both_sides(span) ? "both" : status,
				"runs", "a", json_count(span->nr_runs[SIDE_A]),
				"b", json_count(span->nr_runs[SIDE_B]),
				"per_run", describe_measures(comparison, gate, span));
		json_put_member(out, row);
	}
}

static void put_compared_functions(struct json_out *out, const struct comparison *comparison)
{
	size_t measure = comparison->function_measure;

	json_put(out, "functions_by",
		 json_pack("s?", comparison->nr_functions ?
				 comparison->measures[measure].name : NULL));
	json_put_list(out, "functions");
	for (size_t i = 0; i < comparison->nr_functions; i++) {
		const struct compared_function *one = comparison->functions[i];

		json_put_member(out, json_pack("{s:s,s:s,s:f,s:f,s:b,s:{s:o,s:o}}",
					       "name", one->function->name,
					       "object", one->function->object,
					       "a", one->self[measure][SIDE_A],
					       "b", one->self[measure][SIDE_B],
					       "within_noise", one->within_noise, "samples",
					       "a", json_count(one->samples[SIDE_A]),
					       "b", json_count(one->samples[SIDE_B])));
	}
}

static json_t *describe_shares(const struct input *input)
{
	json_t *types = json_array();

	for (size_t i = 0; i < input->nr_cores; i++) {
		const struct core_share *type = &input->cores[i];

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

	for (size_t i = 0; i < comparison->nr_inputs; i++) {
		const struct input *input = &comparison->inputs[i];

		if (input->side != side)
			continue;
		json_array_append_new(captures,
				      json_pack("{s:o,s:s?,s:o}", "file", json_text(input->path),
						"scope", scopes[input->scope],
						"core_types", describe_shares(input)));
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

void diff_print_json(const struct comparison *comparison, const struct gate *gate)
{
	struct json_out out = { stdout, JSON_REAL_PRECISION(15) };
	const struct subject *totals = &comparison->totals;

	json_put(&out, "verdict", json_pack("s?", verdict_names[gate->verdict]));
	json_put(&out, "limits_percent", describe_limits(comparison));
	json_put(&out, "compared", json_count(gate->nr_compared));
	json_put(&out, "regressions", json_count(gate->nr_regressions));
	json_put_list(&out, "problems");
	for (size_t i = 0; i < gate->nr_problems; i++)
		json_put_member(&out, json_pack("{s:s,s:o}", "cause", gate->problems[i].cause,
						"text", json_text(gate->problems[i].text)));
	json_put(&out, "a", describe_side(comparison, SIDE_A));
	json_put(&out, "b", describe_side(comparison, SIDE_B));
	json_put(&out, "totals", totals->nr_runs[SIDE_A] || totals->nr_runs[SIDE_B] ?
				 describe_measures(comparison, gate, totals) : json_null());
	put_compared_spans(&out, comparison, gate);
	put_compared_functions(&out, comparison);
	json_end(&out);
}
