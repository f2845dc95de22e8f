// SPDX-License-Identifier: MIT
#include "json.h"

static json_t *describe_phases(const struct map *phases)
{
	json_t *all = json_array();

	map_for_each(struct phase, phase, phases)
		json_array_append_new(all, json_pack("{s:s,s:o,s:o}", "name", phase->name,
						     "count", json_count(phase->count),
						     "time_ns", json_count(phase->time_ns)));
	return all;
}

static json_t *describe_operator(const struct model *model, const struct operator *operator)
{
	static const char *const bounds[] = { NULL, "core", "memory" };
	const struct span_node *sum = operator->sum;
	uint64_t time_ns = operator_time_ns(operator);
	struct row row = row_of_span(model, sum);
	size_t nr_events = model->spans.nr_events;
	json_t *object;

	object = json_pack("{s:s,s:s?,s:s?,s:s?,s:o,s:o,s:o,s:o,s:o,s:o,s:s?,s:o,s:b,s:o,s:o}",
			   "name", sum->name,
			   "type", sum->type,
			   "shape", sum->shape,
			   "backend", sum->backend,
			   "count", json_count(sum->total.times.count),
			   "time_ns", json_count(time_ns),
			   "share", json_finite((double)time_ns / (double)model->operators.time_ns),
			   "work_ns", json_count(operator_work_ns(operator)),
			   "wait_ns", json_count(operator->wait_ns),
			   "imbalance", json_finite(operator_imbalance(operator)),
			   "bound", bounds[bound_of(model->spans.events, nr_events, row.counts)],
			   "ipc", json_finite(counts_ipc(model->description, nr_events,
							 row.counts).value),
			   "too_short", span_is_too_short(sum),
			   "phases", describe_phases(&operator->phases),
			   "values", json_values(model, &sum->total.values, row, time_ns));
	return json_add_row(object, model, row, nr_events);
}

static json_t *describe_barriers(const struct model *model, const struct span_node *sum)
{
	return json_add_row(json_pack("{s:o,s:o}", "count", json_count(sum->total.times.count),
				      "wait_ns", json_count(sum->total.time_ns)),
			    model, row_of_span(model, sum), model->spans.nr_events);
}

void put_operators(struct json_out *out, const struct model *model)
{
	const struct operators *operators = &model->operators;
	const char *note;
	size_t next = 0;

	json_put_list(out, "operators");
	for (size_t i = 0; i < operators->nr; i++)
		json_put_member(out, describe_operator(model, operators->all[i]));
	json_put(out, "barriers", operators->barriers.nr_nodes ?
				  describe_barriers(model, operators->barriers.nodes[0]) :
				  json_null());
	json_put_list(out, "operator_problems");
	while ((note = description_next_note(model->description, OPERATOR_PROBLEM_NOTE, &next)))
		json_put_member(out, json_string(note));
}
