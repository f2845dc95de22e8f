// SPDX-License-Identifier: MIT
/* The table of totals by CPU. */
#include "report.h"

/* Takes over @row. */
static void add_row(struct table *table, struct marks *marks, const struct model *model,
		    const struct cpu_total *total, struct row row)
{
	table_cell(table, "%s", as_count(total->samples).text);
	table_cell(table, "%s", as_count(total->lost).text);
	table_cell(table, "%s", as_count(total->missed).text);
	table_row(table, marks, model->description, row);
}

void print_cpus(const struct output *output)
{
	const struct model *model = output->model;
	struct cpu_total sum = cpu_totals_sum(&model->cpus);
	struct table table = {};
	struct marks marks = {};
	size_t nr_rows = 0;

	if (!model->cpus.end_cpu)
		return;

	table_columns(&table, "CPU", "samples", "lost", "missed", NULL);
	table_event_columns(&table, model->description);
	for_each_cpu_total(total, &model->cpus) {
		table_cell(&table, "%u", total->cpu);
		add_row(&table, &marks, model, total, row_of_cpu(model, total));
		nr_rows++;
	}
	if (nr_rows > 1) {
		table_cell(&table, "all");
		add_row(&table, &marks, model, &sum, row_of_core_type(model, ANY_CORE_TYPE));
	}
	putchar('\n');
	table_print(&table);
	if (sum.lost || sum.missed)
		puts("Lost (ring full) and missed (late) ticks cost resolution, never counts.");
	if (sum.slept)
		printf("Idle CPUs slept through %s ticks.\n", as_count(sum.slept).text);
	marks_explain(&marks, "the sampled time");
}
