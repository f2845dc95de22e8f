// SPDX-License-Identifier: MIT
/* The table of what spans have handled: how much, how fast, and at what cost. */
#include <math.h>

#include "codec/events.h"
#include "report.h"

static void add_ratio(struct table *table, struct metric_value ratio)
{
	if (isnan(ratio.value))
		table_cell(table, "-");
	else if (ratio.value < 1000)
		table_cell(table, "%s%.3g", ratio.estimated ? "~" : "", ratio.value);
	else
		table_cell(table, "%s%s", ratio.estimated ? "~" : "", as_rounded(ratio.value).text);
}

static bool is_shown(const struct output *output, size_t event)
{
	uint32_t code = output->model->spans.events[event].code;

	return output->all || code == PMUPIPE_CPU_CYCLES || code == PMUPIPE_INST_RETIRED;
}

static bool is_cycles(const struct output *output, size_t event)
{
	return output->model->spans.events[event].code == PMUPIPE_CPU_CYCLES;
}

static void add_columns(struct table *table, const struct output *output)
{
	const struct span_tree *spans = &output->model->spans;

	table_columns(table, "Span", "amount", NULL);
	table_column(table, ALIGN_LEFT, "unit");
	table_column(table, ALIGN_RIGHT, "a second");
	for (size_t i = 0; i < spans->nr_events; i++) {
		const char *name = spans->events[i].name;
		char *title = is_cycles(output, i) ? format("a cycle%s", strchrnul(name, ':')) :
						     format("%s each", name);

		if (is_shown(output, i))
			table_column(table, ALIGN_RIGHT, title);
		free(title);
	}
}

static void add_value(struct table *table, const struct output *output,
		      const struct span_node *node, struct span_value value)
{
	struct row row = row_of_span(output->model, node);
	double amount = (double)value.amount;

	table_cell(table, "%s", node->name);
	table_cell(table, "%s", as_rounded(amount).text);
	table_cell(table, "%s", value.unit);
	add_ratio(table, (struct metric_value) {
		node->total.time_ns ? amount * 1e9 / (double)node->total.time_ns : NAN,
	});
	for (size_t i = 0; i < output->model->spans.nr_events; i++) {
		struct metric_value ratio = row_per_unit(row, i, amount);

		if (is_cycles(output, i))
			ratio.value = ratio.value ? 1 / ratio.value : NAN;
		if (is_shown(output, i))
			add_ratio(table, ratio);
	}
	free(row.counts);
}

void print_values(const struct output *output)
{
	struct table table = {};

	for_each_span_node(node, shown_spans(output)) {
		for (size_t i = 0; i < node->total.values.nr; i++) {
			if (!table.nr_columns)
				add_columns(&table, output);
			add_value(&table, output, node, node->total.values.all[i]);
		}
	}
	if (!table.nr_columns)
		return;
	putchar('\n');
	table_print(&table);
}
