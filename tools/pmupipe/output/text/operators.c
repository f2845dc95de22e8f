// SPDX-License-Identifier: MIT
/* The tables of a runtime's operators, with all of their figures. */
#include <math.h>

#include "report.h"

#define MAX_PHASES		3
#define MAX_PHASE_WIDTH		12

/* Of the table of counts: an event, unless it has one of the others. */
struct column {
	size_t event;
	const char *unit;
	const struct metric *metric;
};

struct printer {
	const struct model *model;
	const struct operators *operators;
	struct column *columns;
	size_t nr_columns;
	struct marks marks;
	bool has_estimates;
	bool has_short_runs;
};

static double share_of(const struct operators *operators, const struct operator *operator)
{
	return (double)operator_time_ns(operator) / (double)(operators->time_ns ?: 1);
}

static void add_percent(struct table *table, double share)
{
	if (isnan(share))
		table_cell(table, "-");
	else
		table_cell(table, "%.1f%%", 100 * share);
}

/* One name may stand for nodes of several types. */
static void add_name(struct table *table, const struct operators *operators,
		     const struct span_node *sum)
{
	bool adds_type = sum->type && strcmp(sum->name, sum->type) != 0 &&
			 operators->grouping != BY_SHAPE;

	table_cell(table, "%s%s%s", adds_type ? sum->type : "", adds_type ? " " : "", sum->name);
}

static bool shows_phases(const struct operators *operators)
{
	return map_count(&operators->phases) > 1 && map_count(&operators->phases) <= MAX_PHASES;
}

static void add_phases(struct table *table, const struct operators *operators,
		       const struct operator *operator)
{
	map_for_each(struct phase, whole, &operators->phases) {
		const struct phase *part = map_find_key(&operator->phases, whole->name,
							strlen(whole->name));

		add_percent(table, part ? (double)part->time_ns / (double)whole->time_ns : NAN);
	}
}

static void print_times(const struct printer *printer)
{
	const struct operators *operators = printer->operators;
	bool has_waits = operators->barriers.nr_nodes;
	struct table table = {};

	table_columns(&table, "Operator", "share", "time", "runs", has_waits ? "waiting" : NULL,
		      NULL);
	map_for_each(struct phase, phase, shows_phases(operators) ? &operators->phases :
								   &(struct map) {}) {
		char *title = format("of %s", phase->name);

		table_column(&table, ALIGN_RIGHT, cut_to_width(title, MAX_PHASE_WIDTH + 3));
		free(title);
	}
	for (size_t i = 0; i < printer->operators->nr; i++) {
		const struct operator *operator = operators->all[i];

		add_name(&table, operators, operator->sum);
		add_percent(&table, share_of(operators, operator));
		table_cell(&table, "%s", as_duration(operator_time_ns(operator)).text);
		table_cell(&table, "%s", as_count(operator->sum->total.times.count).text);
		if (has_waits)
			add_percent(&table, operator_imbalance(operator));
		if (shows_phases(operators))
			add_phases(&table, operators, operator);
	}
	putchar('\n');
	table_print(&table);
}

static void add_count(struct printer *printer, struct table *table, const struct span_node *sum,
		      struct row row, size_t event)
{
	struct scaled_count count = row.counts[event];
	bool is_short = row.interpolated && span_is_too_short(sum);
	struct short_text mark;

	if (!count.counted) {
		table_cell(table, "not counted");
		return;
	}
	mark = mark_coverage(&printer->marks, count);
	table_cell(table, "%s%s%s%s", mark.text, *mark.text ? " " : "",
		   is_short ? "?" : row.interpolated || count.scaled ? "~" : "",
		   as_rounded((double)count.total).text);
	printer->has_estimates |= row.interpolated;
	printer->has_short_runs |= is_short;
}

static bool any_has_value(const struct printer *printer, const char *unit)
{
	for (size_t i = 0; i < printer->operators->nr; i++)
		if (!isnan(span_values_find(&printer->operators->all[i]->sum->total.values, unit)))
			return true;
	return false;
}

static bool shows_event(const struct printer *printer, size_t event)
{
	for (size_t i = 0; i < printer->operators->nr; i++)
		if (own_count(&printer->model->spans, printer->operators->all[i]->sum, event).total)
			return true;
	return false;
}

static bool shows_metric(const struct printer *printer, const struct metric *metric)
{
	bool has_value = false;

	for (size_t i = 0; !has_value && i < printer->operators->nr; i++) {
		struct row row = row_of_span(printer->model, printer->operators->all[i]->sum);

		has_value = row_metric(row, metric).value > 0;
		free(row.counts);
	}
	return has_value;
}

static void add_column(struct printer *printer, struct table *table, struct column column,
		       const char *title)
{
	*append(printer->columns, printer->nr_columns) = column;
	table_column(table, ALIGN_RIGHT, title);
}

static void choose_columns(struct printer *printer, struct table *table)
{
	const struct model *model = printer->model;

	table_column(table, ALIGN_LEFT, "Operator");
	for (size_t i = 0; i < model->spans.nr_events; i++)
		if (shows_event(printer, i))
			add_column(printer, table, (struct column) { i },
				   model->spans.events[i].name);
	if (any_has_value(printer, "flops"))
		add_column(printer, table, (struct column) { .unit = "flops" }, "GFLOP/s");
	if (any_has_value(printer, "bytes"))
		add_column(printer, table, (struct column) { .unit = "bytes" }, "GB/s");
	for (size_t i = 0; i < model->metrics.nr; i++) {
		const struct metric *metric = &model->metrics.all[i];

		if (shows_metric(printer, metric))
			add_column(printer, table, (struct column) { .metric = metric },
				   metric->name);
	}
}

static void add_rate(struct table *table, const struct operator *operator, const char *unit)
{
	double amount = span_values_find(&operator->sum->total.values, unit);

	if (isnan(amount))
		table_cell(table, "-");
	else
		table_cell(table, "%.2f", amount / (double)(operator_time_ns(operator) ?: 1));
}

static void print_counts(struct printer *printer)
{
	struct table table = {};

	choose_columns(printer, &table);
	if (!printer->nr_columns) {
		table_free(&table);
		return;
	}
	for (size_t i = 0; i < printer->operators->nr; i++) {
		const struct operator *operator = printer->operators->all[i];
		struct row row = row_of_span(printer->model, operator->sum);

		add_name(&table, printer->operators, operator->sum);
		for (const struct column *column = printer->columns;
		     column < printer->columns + printer->nr_columns; column++) {
			if (column->metric)
				table_cell(&table, "%s",
					   as_metric(row_metric(row, column->metric)).text);
			else if (column->unit)
				add_rate(&table, operator, column->unit);
			else
				add_count(printer, &table, operator->sum, row, column->event);
		}
		free(row.counts);
	}
	putchar('\n');
	table_print(&table);
	free(printer->columns);
}

void print_operators(const struct output *output)
{
	const struct operators *operators = &output->model->operators;
	struct printer printer = { output->model, operators };

	if (!operators->nr)
		return;
	print_times(&printer);
	print_counts(&printer);
	if (printer.has_estimates)
		puts("~: an estimate: the whole process on the sampled CPUs, interpolated at edges.");
	if (printer.has_short_runs)
		puts("?: a poor one, for runs of under two periods: record with a shorter --period.");
	marks_explain(&printer.marks, "the operator's runs");
	if (operators->barriers.nr_nodes)
		puts("The counts leave out the waiting.");
}
