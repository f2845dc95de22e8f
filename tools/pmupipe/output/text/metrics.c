// SPDX-License-Identifier: MIT
/* The table of metrics, and where the top-down tree leads from them. */
#include <math.h>

#include "marks.h"
#include "model/rows.h"
#include "util/memory.h"
#include "util/terminal.h"

#define MAX_THREADS	8
#define NOTABLE_PART	50

struct metric_table {
	struct table table;
	const struct report *report;
	bool has_gaps;
	bool has_estimates;
};

/* Takes over @label and @row. */
static void add_row(struct metric_table *rows, char *label, struct row row)
{
	const struct metrics *metrics = &rows->report->metrics;

	table_cell(&rows->table, "%s", label);
	for (size_t i = 0; i < metrics->nr; i++) {
		struct metric_value value = row_metric(row, &metrics->all[i]);

		table_cell(&rows->table, "%s", as_metric(value).text);
		rows->has_gaps |= isnan(value.value);
		rows->has_estimates |= value.estimated && !isnan(value.value);
	}
	free(row.figures);
	free(label);
}

static void add_cpus(struct metric_table *rows)
{
	const struct report *report = rows->report;

	for_each_cpu_total(total, &report->cpus)
		add_row(rows, format("CPU %u", total->cpu), row_of_cpu(report, total));
	for (size_t type = 0; type < report->description->nr_cores; type++)
		if (core_type_time_ns(report, type))
			add_row(rows, format("all %s", report->description->cores[type].pmu),
				row_of_core_type(report, type));
}

static void add_threads(struct metric_table *rows)
{
	const struct report *report = rows->report;
	const struct tasks *tasks = &report->threads.tasks;

	for (size_t i = 0, shown = 0; i < tasks->nr_threads && tasks->threads[i]->work.total; i++) {
		const struct thread *thread = tasks->threads[i];

		if ((report->threads.target_pid && !thread->process->in_target) ||
		    (++shown > MAX_THREADS && !report->all))
			continue;
		add_row(rows,
			format("thread %s %u", *thread->comm ? thread->comm : "?", thread->key.id),
			row_of_work(report, &thread->work));
		for (size_t type = 0; thread->work.by_cores && type < report->description->nr_cores;
		     type++)
			if (thread->work.by_cores[type])
				add_row(rows,
					format("  on %s", report->description->cores[type].pmu),
					row_of_usage(report, thread->work.by_cores[type], type));
	}
}

static void print_units(const struct metrics *metrics)
{
	char *text = format("Units:");

	for (size_t i = 0; i < metrics->nr; i++) {
		char *longer = format("%s %s (%s)%c", text, metrics->all[i].name,
				      metrics->all[i].units, i + 1 < metrics->nr ? ',' : '.');

		free(text);
		text = longer;
	}
	print_paragraph("", 0, text);
	free(text);
}

/* Takes over @row. */
static void print_next_step(const struct report *report, const char *whose, struct row row)
{
	const struct metric *largest = NULL;
	struct metric_value most = {};
	char *text;

	for (size_t i = 0; i < report->metrics.nr; i++) {
		const struct metric *metric = &report->metrics.all[i];
		struct metric_value value = row_metric(row, metric);

		if (*metric->next && value.value > most.value) {
			largest = metric;
			most = value;
		}
	}
	free(row.figures);
	if (!largest)
		return;
	text = format("Top-down: of those available, the largest part for %s is %s, at %s %s. To see why, record",
		      whose, largest->name, as_metric(most).text, largest->units);
	for (const char *next = largest->next; *next; next += strspn(next, ",")) {
		int length = (int)strcspn(next, ",");
		char *longer = format("%s -M %.*s", text, length, next);

		free(text);
		text = longer;
		next += length;
	}
	print_paragraph("", 0, text);
	free(text);
}

/* Among the spans that spend a notable share of the time themselves. */
static void print_worst_span(const struct report *report, const struct metric *metric)
{
	const struct span_tree *spans = &report->flat_spans;
	const struct span_node *worst = NULL;
	struct metric_value most = {};
	uint64_t all_ns = 0;
	char *text;

	for_each_span_node(node, spans)
		all_ns += node->total.self_ns;
	for_each_span_node(node, spans) {
		struct row row = row_of_span(report, spans, node);
		struct metric_value value = row_metric(row, metric);

		free(row.figures);
		if (node->total.self_ns >= all_ns / NOTABLE_PART && value.value > most.value) {
			worst = node;
			most = value;
		}
	}
	if (!worst)
		return;
	text = format("Most %s: %s %s, at %s %s.", metric->name, span_kind_name(worst->kind),
		      worst->name, as_metric(most).text, metric->units);
	print_paragraph("", 0, text);
	free(text);
}

/* The other tables have a column for IPC. */
static bool adds_something(const struct metrics *metrics)
{
	return metrics->nr > 1 || (metrics->nr && (strncmp(metrics->all->name, "ipc", 3) != 0 ||
						   !metric_has_inputs(metrics->all)));
}

void report_print_metrics(const struct report *report)
{
	const struct span_tree *spans = report_shown_spans(report);
	struct metric_table rows = { .report = report };

	if (!adds_something(&report->metrics))
		return;
	table_column(&rows.table, ALIGN_LEFT, "Metrics of");
	for (size_t i = 0; i < report->metrics.nr; i++)
		table_column(&rows.table, ALIGN_RIGHT, report->metrics.all[i].name);
	add_cpus(&rows);
	add_threads(&rows);
	for_each_span_node(node, spans)
		add_row(&rows, format("%s %s", span_kind_name(node->kind), node->name),
			row_of_span(report, spans, node));

	putchar('\n');
	table_print(&rows.table);
	print_units(&report->metrics);
	if (rows.has_gaps)
		puts("n/a: its events were not all counted together there, or it divides by zero.");
	if (rows.has_estimates)
		puts("~: from estimates.");
	for (size_t i = 0; i < report->metrics.nr; i++)
		if (*report->metrics.all[i].next)
			print_worst_span(report, &report->metrics.all[i]);
	if (report->threads.target_pid && report->threads.target.total->time_ns)
		print_next_step(report, "the program",
				row_of_work(report, &report->threads.target));
	else
		print_next_step(report, "all CPUs", row_of_core_type(report, ANY_CORE_TYPE));
}
