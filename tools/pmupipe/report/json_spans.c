// SPDX-License-Identifier: MIT
#include "json.h"

static json_t *percentile(const struct histogram *times, unsigned int percent)
{
	return times->count ? json_count(histogram_percentile(times, percent)) : json_null();
}

static json_t *describe_span(const struct report *report, const struct span_node *node)
{
	const struct span_total *total = &node->total;

	return json_pack("{s:s,s:s,s:s?,s:i,s:o,s:o,s:o,s:o,s:o,s:o,s:{}}",
			 "name", node->name,
			 "kind", span_kind_name(node->kind),
			 "backend", node->backend,
			 "depth", node->depth - 1,
			 "count", json_count(total->times.count),
			 "unfinished", json_count(total->unfinished),
			 "time_ns", json_count(total->time_ns),
			 "self_ns", json_count(span_self_ns(total)),
			 "median_ns", percentile(&total->times, 50),
			 "p99_ns", percentile(&total->times, 99),
			 "totals");
}

json_t *describe_spans(const struct report *report, const struct span_tree *spans)
{
	json_t *rows = json_array();

	for_each_span_node(node, spans)
		json_array_append_new(rows, describe_span(report, node));
	return rows;
}
