// SPDX-License-Identifier: MIT
#include "json.h"

static json_t *describe_counts(const struct description *description,
			       const struct function_share *share,
			       const struct function_share *total)
{
	json_t *counts = json_object();

	/* A function that only calls others has counted 0 of whatever was counted. */
	for (size_t i = 0; i < description->nr_events; i++)
		json_object_set_new(counts, description->events[i].name,
				    json_count_if(total->counts[i].counted,
						  share->counts[i].total));
	return counts;
}

static json_t *describe_callers(const struct functions *functions,
				const struct function_total *total)
{
	json_t *callers = json_array();

	for (size_t i = 0; i < total->nr_callers; i++) {
		const struct caller *caller = total->callers[i];

		json_array_append_new(callers,
				      json_pack("{s:s,s:s,s:o,s:f}", "name", caller->function->name,
						"object", caller->function->object,
						"samples", json_count(caller->samples), "share",
						function_share(functions, caller->time_ns)));
	}
	return callers;
}

static json_t *describe_ratios(const struct model *model, const struct function_total *total)
{
	struct row row = row_of_intervals(model, total);
	json_t *metrics = json_object();
	double ipc = counts_ipc(model->description, model->description->nr_events,
				row.counts).value;

	for (size_t i = 0; i < model->metrics.nr; i++)
		json_object_set_new(metrics, model->metrics.all[i].name,
				    json_finite(row_metric(row, &model->metrics.all[i]).value));
	free(row.counts);
	return json_pack("{s:o,s:o,s:o}", "intervals", json_count(total->nr_intervals),
			 "ipc", json_finite(ipc), "metrics", metrics);
}

static json_t *describe_total(const struct model *model, const struct function_total *total)
{
	const struct function_share *share = &total->total;

	if (!model->description->has_stacks)
		return json_pack("{s:n,s:n,s:n,s:n,s:n}", "total_samples", "total_share",
				 "total_ns", "totals", "callers");
	return json_pack("{s:o,s:f,s:o,s:o,s:o}", "total_samples", json_count(share->samples),
			 "total_share", function_share(&model->functions, share->time_ns),
			 "total_ns", json_count(share->time_ns),
			 "totals", describe_counts(model->description, share, share),
			 "callers", describe_callers(&model->functions, total));
}

void put_functions(struct json_out *out, const struct model *model)
{
	json_put_list(out, "functions");
	for (size_t i = 0; i < model->functions.nr; i++) {
		const struct function_total *total = model->functions.all[i];
		const struct function_share *self = &total->self;
		json_t *function;

		function = json_pack("{s:s,s:s,s:b,s:o,s:f,s:o,s:o}", "name", total->function->name,
				     "object", total->function->object, "statistical", true,
				     "samples", json_count(self->samples),
				     "share", function_share(&model->functions, self->time_ns),
				     "self_ns", json_count(self->time_ns), "self_totals",
				     describe_counts(model->description, self, &total->total));
		json_object_update_new(function, describe_ratios(model, total));
		json_object_update_new(function, describe_total(model, total));
		json_put_member(out, function);
	}
}
