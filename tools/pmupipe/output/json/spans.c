// SPDX-License-Identifier: MIT
#include "json.h"

static json_t *total_of(struct scaled_count count)
{
	return json_count_if(count.counted, count.total);
}

json_t *json_values(const struct model *model, const struct span_values *values, struct row row,
		    uint64_t time_ns)
{
	json_t *all = json_object();

	for (size_t i = 0; i < values->nr; i++) {
		double amount = (double)values->all[i].amount;
		json_t *per_unit = json_object();

		for (size_t j = 0; j < model->spans.nr_events; j++)
			json_object_set_new(per_unit, model->spans.events[j].name,
					    json_finite(row_per_unit(row, j, amount).value));
		json_object_set_new(all, values->all[i].unit,
				    json_pack("{s:o,s:o,s:o}",
					      "total", json_count(values->all[i].amount),
					      "per_second",
					      json_finite(amount * 1e9 / (double)time_ns),
					      "per_unit", per_unit));
	}
	return all;
}

static json_t *describe_span(const struct model *model, const struct span_node *node)
{
	json_t *selves = json_object(), *estimates = json_object(), *coverage = json_object();
	const struct span_tree *spans = &model->spans;
	const struct span_total *total = &node->total;
	struct row row = row_of_span(model, node);
	double ipc = counts_ipc(model->description, spans->nr_events, row.counts).value;
	json_t *span;

	for (size_t i = 0; i < spans->nr_events; i++) {
		struct scaled_count self = span_count(spans, node, i, self_view(own_view(node, i)));
		struct scaled_count process = span_count(spans, node, i, SPAN_PROCESS);
		const char *event = spans->events[i].name;

		/* No key could say which runs it is of. */
		self.counted &= !node->events[i].unknown_selves;
		json_object_set_new(selves, event, total_of(self));
		json_object_set_new(estimates, event, total_of(process));
		json_object_set_new(coverage, event, json_real(count_coverage(process)));
	}
	span = json_pack("{s:s,s:s,s:s?,s:i,s:o,s:o,s:o,s:o,s:o,s:o,s:o,s:o,s:b,s:o,s:o,s:o}",
			 "name", node->name,
			 "kind", span_kind_name(node->kind),
			 "backend", node->backend,
			 "depth", node->depth - 1,
			 "count", json_count(total->times.count),
			 "adoptions", json_count(total->adoptions),
			 "unfinished", json_count(total->unfinished),
			 "time_ns", json_count(total->time_ns),
			 "self_ns", json_count(total->self_ns),
			 "median_ns", json_percentile(&total->times, 50),
			 "p99_ns", json_percentile(&total->times, 99),
			 "ipc", json_finite(ipc),
			 "too_short", span_is_too_short(node),
			 "self_totals", selves,
			 "process_estimates", estimates,
			 "process_coverage", coverage);
	if (span_is_of_operators(node))
		json_object_update_new(span, json_pack("{s:s?,s:s?}", "type", node->type,
						       "shape", node->shape));
	if (total->values.nr)
		json_object_set_new(span, "values",
				    json_values(model, &total->values, row, total->time_ns));
	return json_add_row(span, model, row, spans->nr_events);
}

void put_spans(struct json_out *out, const struct model *model)
{
	json_put_list(out, "spans");
	for_each_span_node(node, &model->flat_spans)
		json_put_member(out, describe_span(model, node));
	json_put_list(out, "span_tree");
	for_each_span_node(node, &model->spans)
		json_put_member(out, describe_span(model, node));

	json_put_list(out, "span_counting");
	for (int way = 0; way < NR_SPAN_WAYS; way++) {
		for (int obstacle = 0; obstacle < NR_SPAN_OBSTACLES; obstacle++) {
			uint64_t threads = model->reader->span_threads[way][obstacle];

			if (threads)
				json_put_member(out, json_pack("{s:s,s:o,s:s?}",
							       "way", span_way_name(way),
							       "threads", json_count(threads),
							       "why_not_direct",
							       span_obstacle_text(obstacle)));
		}
	}
}

void put_unfinished(struct json_out *out, const struct model *model)
{
	json_put_list(out, "unfinished_spans");
	for (size_t i = 0; i < model->nr_unfinished; i++) {
		const struct unfinished_span *span = &model->unfinished[i];
		uint64_t at_ns = model_time_ns(model, span->start_ns);

		json_put_member(out, json_pack("{s:s,s:s,s:i,s:s?,s:o,s:o,s:o,s:o,s:o,s:o}",
					       "name", span->node->name,
					       "kind", span_kind_name(span->node->kind),
					       "depth", span->node->depth - 1,
					       "parent", span->node->parent->name,
					       "client", json_count(span->client->number),
					       "pid", json_count(span->client->pid),
					       "tid", json_count(span->thread),
					       "start_ns", json_count(span->start_ns),
					       "at_ns", json_count(at_ns),
					       "open_ns", json_count(span->open_ns)));
	}
}
