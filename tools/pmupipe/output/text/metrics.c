// SPDX-License-Identifier: MIT
/* The table of metrics, and where the top-down tree leads from them. */
#include <math.h>

#include "model/answer.h"
#include "report.h"
#include "util/terminal.h"

#define MAX_FUNCTIONS	5
#define MAX_THREADS	8
#define NOTABLE_PART	50

struct metric_table {
	struct table table;
	const struct model *model;
	bool all;
	bool has_gaps;
	bool has_estimates;
};

/* Takes over @label and @row. */
static void add_row(struct metric_table *rows, char *label, struct row row)
{
	const struct metrics *metrics = &rows->model->metrics;

	table_cell(&rows->table, "%s", label);
	for (size_t i = 0; i < metrics->nr; i++) {
		struct metric_value value = row_metric(row, &metrics->all[i]);

		table_cell(&rows->table, "%s", as_metric(value).text);
		rows->has_gaps |= isnan(value.value);
		rows->has_estimates |= value.estimated && !isnan(value.value);
	}
	free(row.counts);
	free(label);
}

static void add_cpus(struct metric_table *rows)
{
	const struct model *model = rows->model;

	for_each_cpu_total(total, &model->cpus)
		add_row(rows, format("CPU %u", total->cpu), row_of_cpu(model, total));
	for (size_t type = 0; type < model->description->nr_cores; type++)
		if (cpu_totals_time_ns(&model->cpus, type))
			add_row(rows, format("all %s", model->description->cores[type].pmu),
				row_of_core_type(model, type));
}

static void add_threads(struct metric_table *rows)
{
	const struct model *model = rows->model;
	const struct thread *thread;

	for (size_t i = 0, shown = 0; (thread = busy_thread(&model->threads, i)); i++) {
		if (!is_subject(&model->threads, thread->process) ||
		    (++shown > MAX_THREADS && !rows->all))
			continue;
		add_row(rows, format("thread %s %u", thread_name(thread), thread->key.id),
			row_of_work(model, &thread->work));
		for (size_t type = 0; thread->work.by_cores && type < model->description->nr_cores;
		     type++)
			if (thread->work.by_cores[type])
				add_row(rows,
					format("  on %s", model->description->cores[type].pmu),
					row_of_usage(model, thread->work.by_cores[type], type));
	}
}

static void print_units(const struct metrics *metrics)
{
	char *text = NULL;

	for (size_t i = 0; i < metrics->nr; i++)
		extend_text(&text, "%s %s (%s)", i ? "," : "", metrics->all[i].name,
			    metrics->all[i].units);
	print_paragraph("", 0, "Units:%s.", text);
	free(text);
}

/* Takes over @row. */
static void print_next_step(const struct model *model, const char *whose, struct row row)
{
	struct metric_value most;
	const struct metric *largest = largest_topdown_part(model, row, &most);
	char *text;

	free(row.counts);
	if (!largest)
		return;
	text = format("Top-down: of those available, the largest part for %s is %s, at %s %s. To see why, record",
		      whose, largest->name, as_metric(most).text, largest->units);
	for (const char *next = largest->next; *next; next += strspn(next, ",")) {
		int length = (int)strcspn(next, ",");

		extend_text(&text, " -M %.*s", length, next);
		next += length;
	}
	print_paragraph("", 0, "%s", text);
	free(text);
}

/* Among the spans that spend a notable share of the time themselves. */
static void print_worst_span(const struct model *model, const struct metric *metric)
{
	const struct span_tree *spans = &model->flat_spans;
	const struct span_node *worst = NULL;
	struct metric_value most = {};
	uint64_t all_ns = 0;

	for_each_span_node(node, spans)
		all_ns += node->total.self_ns;
	for_each_span_node(node, spans) {
		struct row row = row_of_span(model, node);
		struct metric_value value = row_metric(row, metric);

		free(row.counts);
		if (node->total.self_ns >= all_ns / NOTABLE_PART && value.value > most.value) {
			worst = node;
			most = value;
		}
	}
	if (worst)
		print_paragraph("", 0, "Most %s: %s %s, at %s %s.", metric->name,
				span_kind_name(worst->kind), worst->name, as_metric(most).text,
				metric->units);
}

/* The other tables have a column for IPC. */
static bool adds_something(const struct metrics *metrics)
{
	return metrics->nr > 1 || (metrics->nr && (strncmp(metrics->all->name, "ipc", 3) != 0 ||
						   !metric_has_inputs(metrics->all)));
}

void print_metrics(const struct output *output)
{
	const struct model *model = output->model;
	const struct span_tree *spans = shown_spans(output);
	struct metric_table rows = { .model = model, output->all };

	if (!adds_something(&model->metrics))
		return;
	table_column(&rows.table, ALIGN_LEFT, "Metrics of");
	for (size_t i = 0; i < model->metrics.nr; i++)
		table_column(&rows.table, ALIGN_RIGHT, model->metrics.all[i].name);
	add_cpus(&rows);
	add_threads(&rows);
	for (size_t i = 0; i < model->functions.nr && (output->all || i < MAX_FUNCTIONS); i++)
		if (model->functions.all[i]->nr_intervals >= MIN_FUNCTION_INTERVALS)
			add_row(&rows,
				format("function %s", model->functions.all[i]->function->name),
				row_of_intervals(model, model->functions.all[i]));
	for_each_span_node(node, spans)
		add_row(&rows, format("%s %s", span_kind_name(node->kind), node->name),
			row_of_span(model, node));

	putchar('\n');
	table_print(&rows.table);
	print_units(&model->metrics);
	if (rows.has_gaps)
		puts("n/a: its events were not all counted together there, or it divides by zero.");
	if (rows.has_estimates)
		puts("~: from estimates.");
	for (size_t i = 0; i < model->metrics.nr; i++)
		if (*model->metrics.all[i].next)
			print_worst_span(model, &model->metrics.all[i]);
	if (has_target(&model->threads) && model->threads.target.total->time_ns)
		print_next_step(model, "the program",
				row_of_work(model, &model->threads.target));
	else
		print_next_step(model, "all CPUs", row_of_core_type(model, ANY_CORE_TYPE));
}
