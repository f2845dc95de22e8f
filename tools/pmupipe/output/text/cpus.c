// SPDX-License-Identifier: MIT
/* The table of totals by CPU. */
#include "marks.h"
#include "model/ipc.h"
#include "model/model.h"

static void add_ticks(struct table *table, const struct cpu_total *total)
{
	table_cell(table, "%s", as_count(total->samples).text);
	table_cell(table, "%s", as_count(total->lost).text);
	table_cell(table, "%s", as_count(total->missed).text);
}

/* With @total NULL, of all CPUs. */
static void add_counts(struct table *table, struct marks *marks, const struct cpu_totals *cpus,
		       const struct cpu_total *total, struct ipc_events ipc)
{
	for (size_t i = 0; i < cpus->description->nr_events; i++)
		table_figure(table, marks, cpu_totals_figure(cpus, total, i));
	if (ipc.cycles != NO_EVENT)
		table_ratio(table, cpu_totals_figure(cpus, total, ipc.instructions),
			    cpu_totals_figure(cpus, total, ipc.cycles));
}

static void print_notes(const struct cpu_total *sum)
{
	if (sum->lost || sum->missed)
		puts("Lost (ring full) and missed (late) ticks cost resolution, never counts.");
	if (sum->slept)
		printf("Idle CPUs slept through %s ticks.\n", as_count(sum->slept).text);
}

void report_print_cpus(const struct report *report)
{
	const struct description *description = report->description;
	struct ipc_events ipc = find_ipc_events(description->events, description->nr_events);
	struct cpu_total sum = {};
	struct table table = {};
	struct marks marks = {};
	size_t rows = 0;

	if (!report->cpus.end_cpu)
		return;

	table_column(&table, ALIGN_LEFT, "CPU");
	table_column(&table, ALIGN_RIGHT, "samples");
	table_column(&table, ALIGN_RIGHT, "lost");
	table_column(&table, ALIGN_RIGHT, "missed");
	for (size_t i = 0; i < description->nr_events; i++)
		table_column(&table, ALIGN_RIGHT, description->events[i].name);
	if (ipc.cycles != NO_EVENT)
		table_column(&table, ALIGN_RIGHT, "IPC");

	for_each_cpu_total(total, &report->cpus) {
		table_cell(&table, "%u", total->cpu);
		add_ticks(&table, total);
		add_counts(&table, &marks, &report->cpus, total, ipc);
		rows++;
	}
	cpu_totals_sum(&report->cpus, &sum);
	if (rows > 1) {
		table_cell(&table, "all");
		add_ticks(&table, &sum);
		add_counts(&table, &marks, &report->cpus, NULL, ipc);
	}
	putchar('\n');
	table_print(&table);
	print_notes(&sum);
	marks_explain(&marks, "the sampled time");
}
