// SPDX-License-Identifier: MIT
/* The table of totals by CPU. */
#include <math.h>

#include "analysis/ipc.h"
#include "report.h"
#include "util/memory.h"
#include "util/table.h"
#include "util/text.h"

static void add_ipc(struct table *table, const struct cpu_total *total, struct ipc_events ipc)
{
	const struct event_total *instructions = &total->events[ipc.instructions];
	const struct event_total *cycles = &total->events[ipc.cycles];

	if (cpu_total_coverage(total, ipc.instructions) == 1 &&
	    cpu_total_coverage(total, ipc.cycles) == 1 && cycles->count)
		table_cell(table, "%.2f", (double)instructions->count / (double)cycles->count);
	else
		table_cell(table, "-");
}

/* Returns whether a total covers only a part of the time. */
static bool add_row(struct table *table, const struct report *report,
		    const struct cpu_total *total, struct ipc_events ipc)
{
	bool partial = false;

	table_cell(table, "%s", as_count(total->samples).text);
	table_cell(table, "%s", as_count(total->lost).text);
	table_cell(table, "%s", as_count(total->missed).text);
	for (size_t i = 0; i < report->description->nr_events; i++) {
		double coverage = cpu_total_coverage(total, i);

		if (!total->events[i].counted) {
			table_cell(table, "not counted");
		} else if (coverage < 1) {
			table_cell(table, "(%.0f%%) %s", floor(100 * coverage),
				   as_count(total->events[i].count).text);
			partial = true;
		} else {
			table_cell(table, "%s", as_count(total->events[i].count).text);
		}
	}
	if (ipc.cycles != NO_EVENT)
		add_ipc(table, total, ipc);
	return partial;
}

static void print_notes(const struct cpu_total *sum, bool partial)
{
	if (sum->lost || sum->missed)
		puts("Lost (ring full) and missed (late) ticks cost resolution, never counts.");
	if (sum->throttled)
		printf("%s ticks were skipped so as not to starve a CPU: use a longer period.\n",
		       as_count(sum->throttled).text);
	if (partial)
		puts("(N%): counted for only that share of the sampled time, and not scaled up.");
}

void report_print_cpus(const struct report *report)
{
	const struct description *description = report->description;
	struct ipc_events ipc = find_ipc_events(description->events, description->nr_events);
	struct table table = {};
	struct cpu_total *sum;
	bool partial = false;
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
		partial |= add_row(&table, report, total, ipc);
		rows++;
	}
	sum = cpu_totals_sum(&report->cpus);
	if (rows > 1) {
		table_cell(&table, "all");
		partial |= add_row(&table, report, sum, ipc);
	}
	putchar('\n');
	table_print(&table);
	print_notes(sum, partial);
	free(sum);
}
