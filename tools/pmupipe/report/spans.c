// SPDX-License-Identifier: MIT
/* The table of time per span and per layer. */
#include <sys/param.h>

#include "report.h"
#include "util/table.h"
#include "util/text.h"

#define MAX_INDENT	16

static void add_time(struct table *table, const struct span_total *total, uint64_t time_ns)
{
	table_cell(table, "%s", total->times.count ? as_duration(time_ns).text : "-");
}

static void add_row(struct table *table, const struct span_node *node)
{
	const struct span_total *total = &node->total;

	table_cell(table, "%*s%s", 2 * MIN((int)node->depth - 1, MAX_INDENT), "", node->name);
	table_cell(table, "%s", as_count(total->times.count).text);
	add_time(table, total, total->time_ns);
	add_time(table, total, span_self_ns(total));
	add_time(table, total, histogram_percentile(&total->times, 50));
	add_time(table, total, histogram_percentile(&total->times, 99));
}

void report_print_spans(const struct report *report)
{
	const struct span_tree *spans = report->flat ? &report->flat_spans : &report->activity.spans;
	bool unattributed = false;
	uint64_t unfinished = 0;
	struct table table = {};

	if (!spans->nr_nodes)
		return;

	table_column(&table, ALIGN_LEFT, "Span");
	table_column(&table, ALIGN_RIGHT, "count");
	table_column(&table, ALIGN_RIGHT, "time");
	table_column(&table, ALIGN_RIGHT, "self");
	table_column(&table, ALIGN_RIGHT, "median");
	table_column(&table, ALIGN_RIGHT, "p99");
	for_each_span_node(node, spans) {
		add_row(&table, node);
		unattributed |= !strcmp(node->name, UNATTRIBUTED_SPAN_NAME);
		unfinished += node->total.unfinished;
	}
	putchar('\n');
	table_print(&table);

	if (unattributed)
		puts(UNATTRIBUTED_SPAN_NAME ": the timeline does not say which layer. It came on after the\n"
		     "network had loaded: record from the start, or set m_TimelineEnabled.");
	if (unfinished)
		printf("Spans that began but have no end, and are left out: %s.\n",
		       as_count(unfinished).text);
}
