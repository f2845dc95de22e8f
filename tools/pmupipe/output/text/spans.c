// SPDX-License-Identifier: MIT
/* The tables of time and counts per span and per layer. */
#include <sys/param.h>

#include "marks.h"
#include "model/model.h"
#include "model/span_counts.h"
#include "util/memory.h"

#define MAX_INDENT	16

/* The marks that need explaining. */
struct notes {
	struct marks marks;
	bool estimated;
	bool too_short;
	bool unattributed;
	bool unknown_self;
};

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
	}
	putchar('\n');
	table_print(&table);
}

static void add_count(struct table *table, const struct span_tree *spans,
		      const struct span_node *node, size_t event, enum span_view view,
		      struct notes *notes)
{
	struct figure figure = span_figure(spans, node, event, view);
	struct short_text mark;

	if (view < SPAN_PROCESS || !figure.counted) {
		table_figure(table, &notes->marks, figure);
		return;
	}
	mark = mark_coverage(&notes->marks, figure);
	table_cell(table, "%s%s%s%s", mark.text, *mark.text ? " " : "",
		   span_is_too_short(node) ? "?" : "~", as_rounded((double)figure.total).text);
	notes->estimated = true;
	notes->too_short |= span_is_too_short(node);
}

static void add_ipc(struct table *table, const struct span_tree *spans,
		    const struct span_node *node, struct ipc_events events)
{
	double ipc = span_ipc(spans, node);

	if (isnan(ipc) || own_view(node, events.cycles) != SPAN_PROCESS)
		table_ratio(table, own_figure(spans, node, events.instructions),
			    own_figure(spans, node, events.cycles));
	else
		table_cell(table, "%s%.2f", span_is_too_short(node) ? "?" : "~", ipc);
}

static bool any_has_own_counts(const struct span_tree *spans)
{
	for_each_span_node(node, spans)
		for (size_t i = 0; i < spans->nr_events; i++)
			if (own_figure(spans, node, i).counted)
				return true;
	return false;
}

static bool any_has_process_counts(const struct span_tree *spans)
{
	for_each_span_node(node, spans)
		for (size_t i = 0; node->kind == SPAN_PLAIN && i < spans->nr_events; i++)
			if (span_figure(spans, node, i, SPAN_PROCESS).counted)
				return true;
	return false;
}

static void print_counts(const struct span_tree *spans, struct notes *notes)
{
	struct ipc_events ipc = find_ipc_events(spans->events, spans->nr_events);
	bool has_ipc = ipc.cycles != NO_EVENT;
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
			add_ipc(&table, spans, node, ipc);
		for (size_t i = 0; i < spans->nr_events; i++) {
			add_count(&table, spans, node, i, own_view(node, i), notes);
			add_count(&table, spans, node, i, self_view(own_view(node, i)), notes);
			notes->unknown_self |= node->counts[i].unknown_selves;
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
			add_count(&table, spans, node, i, SPAN_PROCESS, notes);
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
				printf("Not directly, which is mostly faster, because\n  %s.\n",
				       span_obstacle_text(obstacle));
		}
	}
}

static void print_notes(const struct notes *notes)
{
	if (notes->estimated)
		puts("~: an estimate: the whole process on the sampled CPUs, interpolated at edges.");
	if (notes->too_short)
		puts("?: a poor one, for a span of under two periods: record with a shorter --period.");
	marks_explain(&notes->marks, "the span's runs");
	if (notes->unattributed)
		puts(UNATTRIBUTED_SPAN_NAME
		     ": the timeline does not say which layer. It came on after the\n"
		     "network had loaded: record from the start, or set m_TimelineEnabled.");
	if (notes->unknown_self)
		puts("A self count leaves out the runs in which a nested span was not counted.");
}

void report_print_spans(const struct report *report)
{
	const struct span_tree *spans = report_shown_spans(report);
	struct notes notes = {};

	if (!spans->root.first_child)
		return;

	print_times(spans, &notes);
	if (any_has_own_counts(spans))
		print_counts(spans, &notes);
	if (any_has_process_counts(spans))
		print_process_counts(spans, &notes);
	print_notes(&notes);
	print_ways(&report->activity.spans);
}
