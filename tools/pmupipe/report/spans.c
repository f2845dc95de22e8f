// SPDX-License-Identifier: MIT
/* The tables of time and counts per span and per layer. */
#include <sys/param.h>

#include "report.h"
#include "span_figures.h"
#include "util/memory.h"
#include "util/table.h"
#include "util/text.h"

#define MAX_INDENT	16

/* The marks that need explaining. */
struct notes {
	bool partial;
	bool estimated;
	bool too_short;
	bool unattributed;
	uint64_t unfinished;
};

typedef struct span_figure figure_getter(const struct span_node *node, size_t event);

static void add_name(struct table *table, const struct span_node *node)
{
	table_cell(table, "%*s%s", 2 * MIN((int)node->depth - 1, MAX_INDENT), "", node->name);
}

static void add_time(struct table *table, const struct span_total *total, uint64_t time_ns)
{
	table_cell(table, "%s", total->times.count ? as_duration(time_ns).text : "-");
}

static void print_times(const struct span_tree *spans, struct notes *notes)
{
	struct table table = {};

	table_column(&table, ALIGN_LEFT, "Span");
	table_column(&table, ALIGN_RIGHT, "count");
	table_column(&table, ALIGN_RIGHT, "time");
	table_column(&table, ALIGN_RIGHT, "self");
	table_column(&table, ALIGN_RIGHT, "median");
	table_column(&table, ALIGN_RIGHT, "p99");
	for_each_span_node(node, spans) {
		const struct span_total *total = &node->total;

		add_name(&table, node);
		table_cell(&table, "%s", as_count(total->times.count).text);
		add_time(&table, total, total->time_ns);
		add_time(&table, total, total->self_ns);
		add_time(&table, total, histogram_percentile(&total->times, 50));
		add_time(&table, total, histogram_percentile(&total->times, 99));
		notes->unattributed |= !strcmp(node->name, UNATTRIBUTED_SPAN_NAME);
		notes->unfinished += total->unfinished;
	}
	putchar('\n');
	table_print(&table);
}

static void add_count(struct table *table, const struct span_node *node, struct span_figure figure,
		      uint64_t count, struct notes *notes)
{
	bool too_short = figure.estimated && span_is_too_short(node);
	char share[16] = "";

	if (!figure.coverage) {
		table_cell(table, "not counted");
		return;
	}
	if (figure.coverage < 1)
		snprintf(share, sizeof(share), "(%.0f%%) ", floor(100 * figure.coverage));
	table_cell(table, "%s%s%s", share, too_short ? "?" : figure.estimated ? "~" : "",
		   figure.estimated ? as_rounded((double)count).text : as_count(count).text);
	notes->partial |= figure.coverage < 1;
	notes->estimated |= figure.estimated;
	notes->too_short |= too_short;
}

static void add_ipc(struct table *table, const struct span_tree *spans,
		    const struct span_node *node)
{
	const char *mark = span_is_too_short(node) ? "?" : "~";
	double ipc = span_ipc(spans, node);

	if (isnan(ipc))
		table_cell(table, "-");
	else
		table_cell(table, "%s%.2f", own_figure(node, 0).estimated ? mark : "", ipc);
}

static bool any_is_counted(const struct span_tree *spans, figure_getter *get, bool plain_only)
{
	for_each_span_node(node, spans)
		for (size_t i = 0; i < spans->nr_events; i++)
			if ((!plain_only || node->kind == SPAN_PLAIN) && get(node, i).coverage)
				return true;
	return false;
}

static void print_counts(const struct span_tree *spans, struct notes *notes)
{
	bool has_ipc = find_ipc_events(spans->events, spans->nr_events).cycles != NO_EVENT;
	struct table table = {};

	table_column(&table, ALIGN_LEFT, "Span");
	if (has_ipc)
		table_column(&table, ALIGN_RIGHT, "IPC");
	for (size_t i = 0; i < spans->nr_events; i++) {
		table_column(&table, ALIGN_RIGHT, spans->events[i].name);
		table_column(&table, ALIGN_RIGHT, "self");
		table.columns[table.nr_columns - 1].stays_with_previous = true;
	}
	for_each_span_node(node, spans) {
		add_name(&table, node);
		if (has_ipc)
			add_ipc(&table, spans, node);
		for (size_t i = 0; i < spans->nr_events; i++) {
			struct span_figure figure = own_figure(node, i);

			add_count(&table, node, figure, figure.total, notes);
			add_count(&table, node, figure, figure.self, notes);
		}
	}
	putchar('\n');
	table_print(&table);
}

/* For a span that waits for workers which have not adopted it. */
static void print_process_counts(const struct span_tree *spans, struct notes *notes)
{
	struct table table = {};

	table_column(&table, ALIGN_LEFT, "All threads during");
	for (size_t i = 0; i < spans->nr_events; i++)
		table_column(&table, ALIGN_RIGHT, spans->events[i].name);
	for_each_span_node(node, spans) {
		if (node->kind != SPAN_PLAIN)
			continue;
		add_name(&table, node);
		for (size_t i = 0; i < spans->nr_events; i++)
			add_count(&table, node, process_figure(node, i),
				  process_figure(node, i).total,
				  notes);
	}
	putchar('\n');
	table_print(&table);
}

static void print_ways(const struct span_tree *spans)
{
	static const char *const manners[NR_SPAN_WAYS] = {
		"had no counters for spans",
		"read span counters directly, with no system call",
		"read span counters through the module, with a system call at each edge",
	};

	for (int way = 0; way < NR_SPAN_WAYS; way++) {
		for (int obstacle = 0; obstacle < NR_SPAN_OBSTACLES; obstacle++) {
			uint64_t threads = spans->threads[way][obstacle];

			if (threads)
				printf("%s thread%s %s.\n", as_count(threads).text,
				       threads == 1 ? "" : "s", manners[way]);
			if (threads && obstacle)
				printf("Not directly, which is faster, because\n  %s.\n",
				       span_obstacle_text(obstacle));
		}
	}
}

static void print_notes(const struct notes *notes)
{
	if (notes->estimated)
		puts("~: an estimate: the whole process on the sampled CPUs, interpolated at the edges.");
	if (notes->too_short)
		puts("?: a poor one, for a span of under two periods: record with a shorter --period.");
	if (notes->partial)
		puts("(N%): counted in only that share of the span's runs, and not scaled up.");
	if (notes->unattributed)
		puts(UNATTRIBUTED_SPAN_NAME
		     ": the timeline does not say which layer. It came on after the\n"
		     "network had loaded: record from the start, or set m_TimelineEnabled.");
	if (notes->unfinished)
		printf("Spans that began but have no end, and are left out: %s.\n",
		       as_count(notes->unfinished).text);
}

void report_print_spans(const struct report *report)
{
	const struct span_tree *spans = report->flat ? &report->flat_spans :
						       &report->activity.spans;
	struct notes notes = {};

	if (!spans->nr_nodes)
		return;

	print_times(spans, &notes);
	if (any_is_counted(spans, own_figure, false))
		print_counts(spans, &notes);
	if (any_is_counted(spans, process_figure, true))
		print_process_counts(spans, &notes);
	print_notes(&notes);
	print_ways(&report->activity.spans);
}
