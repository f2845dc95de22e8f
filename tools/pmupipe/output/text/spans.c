// SPDX-License-Identifier: MIT
/* The tables of time and counts per span and per layer. */
#include <math.h>

#include "report.h"

#define MAX_INDENT	16

/* The marks that need explaining. */
struct notes {
	struct marks marks;
	bool percentiles;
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

	table_columns(&table, "Span", "count", "time", "self", "median", "p99", NULL);
	for_each_span_node(node, spans) {
		const struct span_total *total = &node->total;

		add_name(&table, node);
		table_cell(&table, "%s", as_count(total->times.count).text);
		add_time(&table, total, total->time_ns);
		add_time(&table, total, total->self_ns);
		table_percentile(&table, &total->times, 50);
		table_percentile(&table, &total->times, 99);
		notes->percentiles |= !histogram_is_exact(&total->times, 50);
		notes->unattributed |= !strcmp(node->name, UNATTRIBUTED_SPAN_NAME);
	}
	putchar('\n');
	table_print(&table);
}

static void add_count(struct table *table, const struct span_tree *spans,
		      const struct span_node *node, size_t event, enum span_view view,
		      struct notes *notes)
{
	struct scaled_count count = span_count(spans, node, event, view);
	struct short_text mark;

	if (view < SPAN_PROCESS || !count.counted) {
		table_count(table, &notes->marks, count);
		return;
	}
	mark = mark_coverage(&notes->marks, count);
	table_cell(table, "%s%s%s%s", mark.text, *mark.text ? " " : "",
		   span_is_too_short(node) ? "?" : "~", as_rounded((double)count.total).text);
	notes->estimated = true;
	notes->too_short |= span_is_too_short(node);
}

static void add_ipc(struct table *table, const struct model *model, const struct span_node *node)
{
	struct row row = row_of_span(model, node);
	struct metric_value ipc = counts_ipc(model->description, model->spans.nr_events,
					     row.counts);

	if (isnan(ipc.value) || !row.interpolated)
		table_ipc(table, ipc);
	else
		table_cell(table, "%s%.2f", span_is_too_short(node) ? "?" : "~", ipc.value);
	free(row.counts);
}

static bool any_has_own_counts(const struct span_tree *spans)
{
	for_each_span_node(node, spans)
		for (size_t i = 0; i < spans->nr_events; i++)
			if (own_count(spans, node, i).counted)
				return true;
	return false;
}

static bool any_has_process_counts(const struct span_tree *spans)
{
	for_each_span_node(node, spans)
		for (size_t i = 0; node->kind == SPAN_PLAIN && i < spans->nr_events; i++)
			if (span_count(spans, node, i, SPAN_PROCESS).counted)
				return true;
	return false;
}

static void print_counts(const struct model *model, const struct span_tree *spans,
			 struct notes *notes)
{
	bool shows_ipc = has_ipc(model->description, spans->nr_events);
	struct table table = {};

	table_column(&table, ALIGN_LEFT, "Span");
	if (shows_ipc)
		table_column(&table, ALIGN_RIGHT, "IPC");
	for (size_t i = 0; i < spans->nr_events; i++) {
		table_column(&table, ALIGN_RIGHT, spans->events[i].name);
		table_column(&table, ALIGN_RIGHT, "self");
		table.columns[table.nr_columns - 1].stays_with_previous = true;
	}
	for_each_span_node(node, spans) {
		add_name(&table, node);
		if (shows_ipc)
			add_ipc(&table, model, node);
		for (size_t i = 0; i < spans->nr_events; i++) {
			add_count(&table, spans, node, i, own_view(node, i), notes);
			add_count(&table, spans, node, i, self_view(own_view(node, i)), notes);
			notes->unknown_self |= node->events[i].unknown_selves;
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

static void print_ways(const struct reader *reader)
{
	static const char *const manners[NR_SPAN_WAYS] = {
		"had no counters for spans",
		"read span counters directly, with no system call",
		"read span counters through the module, with a system call at each edge",
		[PMUPIPE_WAY_PERF] = "read span counters from perf, with two system calls at each edge",
	};

	for (int way = 0; way < NR_SPAN_WAYS; way++) {
		for (int obstacle = 0; obstacle < NR_SPAN_OBSTACLES; obstacle++) {
			uint64_t threads = reader->span_threads[way][obstacle];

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
	if (notes->percentiles)
		puts("~: a median or a p99 that is known to within 0.4%.");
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

void print_spans(const struct output *output)
{
	const struct model *model = output->model;
	struct span_tree *spans = shown_spans(output);
	struct notes notes = {};

	if (spans->root.first_child)
		print_times(spans, &notes);
	if (any_has_own_counts(spans))
		print_counts(model, spans, &notes);
	if (any_has_process_counts(spans))
		print_process_counts(spans, &notes);
	print_notes(&notes);
	if (spans->root.first_child || model->operators.nr)
		print_ways(model->reader);
}
