// SPDX-License-Identifier: MIT
#include "json.h"
#include "model/span_counts.h"

static json_t *percentile(const struct histogram *times, unsigned int percent)
{
	return times->count ? json_count(histogram_percentile(times, percent)) : json_null();
}

static void set_figure(json_t *span, const char *key, const char *event, json_t *value)
{
	json_object_set_new(json_object_get(span, key), event, value);
}

static json_t *total_of(struct figure figure)
{
	return figure.counted ? json_count(figure.total) : json_null();
}

static void add_figures(json_t *span, const struct span_tree *spans, const struct span_node *node)
{
	for (size_t i = 0; i < spans->nr_events; i++) {
		struct figure process = span_figure(spans, node, i, SPAN_PROCESS);
		const char *event = spans->events[i].name;
		enum span_view view = own_view(node, i);

		/* No key could say which runs it is of. */
		set_figure(span, "self_totals", event,
			   node->counts[i].unknown_selves ? json_null() :
			   total_of(span_figure(spans, node, i, self_view(view))));
		set_figure(span, "process_estimates", event, total_of(process));
		set_figure(span, "process_coverage", event, json_real(figure_coverage(process)));
	}
}

static json_t *describe_span(const struct report *report, const struct span_tree *spans,
			     const struct span_node *node)
{
	const struct span_total *total = &node->total;
	double ipc = span_ipc(spans, node);
	json_t *span;

	span = checked(json_pack("{s:s,s:s,s:s?,s:i,s:o,s:o,s:o,s:o,s:o,s:o,s:o,s:o,s:b,s:{},s:{},s:{}}",
				 "name", node->name,
				 "kind", span_kind_name(node->kind),
				 "backend", node->backend,
				 "depth", node->depth - 1,
				 "count", json_count(total->times.count),
				 "adoptions", json_count(total->adoptions),
				 "unfinished", json_count(total->unfinished),
				 "time_ns", json_count(total->time_ns),
				 "self_ns", json_count(total->self_ns),
				 "median_ns", percentile(&total->times, 50),
				 "p99_ns", percentile(&total->times, 99),
				 "ipc", isnan(ipc) ? json_null() : json_real(ipc),
				 "too_short", span_is_too_short(node),
				 "self_totals", "process_estimates", "process_coverage"));
	json_add_row(span, report, row_of_span(report, spans, node), spans->nr_events);
	add_figures(span, spans, node);
	return span;
}

json_t *describe_spans(const struct report *report, const struct span_tree *spans)
{
	json_t *rows = json_array();

	for_each_span_node(node, spans)
		json_array_append_new(rows, describe_span(report, spans, node));
	return rows;
}

json_t *describe_unfinished(const struct report *report)
{
	json_t *rows = json_array();

	for (size_t i = 0; i < report->activity.nr_unfinished; i++) {
		const struct unfinished_span *span = &report->activity.unfinished[i];
		json_t *row;

		row = json_pack("{s:s,s:s,s:i,s:s?,s:o,s:o,s:o,s:o,s:o,s:o}",
				"name", span->node->name,
				"kind", span_kind_name(span->node->kind),
				"depth", span->node->depth - 1,
				"parent", span->node->parent->name,
				"client", json_count(span->client->number),
				"pid", json_count(span->client->peer.pid),
				"tid", json_count(span->thread),
				"start_ns", json_count(span->start_ns),
				"at_ns", json_count(report_time_ns(report, span->start_ns)),
				"open_ns", json_count(span->open_ns));
		json_array_append_new(rows, checked(row));
	}
	return rows;
}

static json_t *describe_way(int way, int obstacle, uint64_t threads)
{
	return json_pack("{s:s,s:o,s:s?}", "way", span_way_name(way), "threads",
			 json_count(threads),
			 "why_not_direct", span_obstacle_text(obstacle));
}

json_t *describe_span_ways(const struct span_tree *spans)
{
	json_t *rows = json_array();

	for (int way = 0; way < NR_SPAN_WAYS; way++) {
		for (int obstacle = 0; obstacle < NR_SPAN_OBSTACLES; obstacle++) {
			uint64_t threads = spans->threads[way][obstacle];

			if (threads)
				json_array_append_new(rows, describe_way(way, obstacle, threads));
		}
	}
	return rows;
}
