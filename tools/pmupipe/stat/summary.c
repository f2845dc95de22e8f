// SPDX-License-Identifier: MIT
#include <math.h>
#include <sys/param.h>

#include "summary.h"
#include "util/memory.h"
#include "util/table.h"
#include "util/text.h"

void summary_init(struct summary *summary, const struct description *description)
{
	*summary = (struct summary) {
		.description = description,
		.events = zeroed(description->nr_events, sizeof(*summary->events)),
		.sum = usage_new(description),
	};
}

void summary_free(struct summary *summary)
{
	free(summary->events);
	free(summary->sum);
}

/* Welford's method: a sum of squares would lose a small spread of large counts. */
static void spread_add(struct spread *spread, unsigned int nth, uint64_t value)
{
	double distance = (double)value - spread->mean;

	spread->mean += distance / nth;
	spread->squares += distance * ((double)value - spread->mean);
	spread->least = nth > 1 ? MIN(spread->least, value) : value;
	spread->most = MAX(spread->most, value);
}

void summary_add(struct summary *summary, const struct thread_totals *run, uint64_t elapsed_ns)
{
	const struct usage *usage = run->target.total;
	unsigned int nth = ++summary->nr_runs;

	spread_add(&summary->elapsed_ns, nth, elapsed_ns);
	spread_add(&summary->cpu_ns, nth, usage->time_ns);
	spread_add(&summary->switches, nth, usage->switches);
	spread_add(&summary->migrations, nth, run->target.migrations);
	for (size_t i = 0; i < usage->nr_events; i++)
		spread_add(&summary->events[i], nth, usage->events[i].count);
	usage_add(summary->sum, usage);
	summary->lost_records += run->runs.lost_records;
	summary->unattributed_ns += run->unattributed.total->time_ns;
}

static void add_spread(struct table *table, const struct spread *spread, unsigned int nr_runs,
		       struct short_text (*as_text)(uint64_t value))
{
	table_cell(table, "%s", as_text((uint64_t)round(spread->mean)).text);
	if (nr_runs == 1)
		return;
	table_cell(table, "%.2f%%",
		   spread->most ? 100 * sqrt(spread->squares / (nr_runs - 1)) / spread->mean : 0);
	table_cell(table, "%s", as_text(spread->least).text);
	table_cell(table, "%s", as_text(spread->most).text);
}

static void end_row(struct table *table)
{
	while (table->nr_cells % table->nr_columns)
		table_cell(table, "%s", "");
}

/* Returns whether a total covers only a part of the time. */
static bool add_events(struct table *table, const struct summary *summary)
{
	const struct usage *sum = summary->sum;
	bool partial = false;

	for (size_t i = 0; i < sum->nr_events; i++) {
		const char *name = summary->description->events[i].name;
		double coverage = usage_coverage(sum, i);

		if (!sum->events[i].counted) {
			table_cell(table, "%s", name);
			table_cell(table, "not counted");
			end_row(table);
			continue;
		}
		if (coverage < 1)
			table_cell(table, "%s (%.0f%%)", name, floor(100 * coverage));
		else
			table_cell(table, "%s", name);
		partial |= coverage < 1;
		add_spread(table, &summary->events[i], summary->nr_runs, as_count);
	}
	return partial;
}

static void add_ipc(struct table *table, const struct summary *summary)
{
	struct ipc_events ipc = find_ipc_events(summary->description->events,
						summary->description->nr_events);
	double ratio = usage_ipc(summary->sum, ipc);

	if (isnan(ratio))
		return;
	table_cell(table, "IPC");
	table_cell(table, "%.2f", ratio);
	end_row(table);
}

static void print_suspects(const struct summary *summary)
{
	for (size_t i = 0; i < summary->sum->nr_events; i++) {
		const struct capture_event *event = &summary->description->events[i];

		if (summary->sum->events[i].counted && !summary->events[i].most &&
		    !capture_event_is_checked(event))
			printf("%s stayed at 0: these cores may lack it.\n", event->name);
	}
}

void summary_print(const struct summary *summary)
{
	unsigned int nr_runs = summary->nr_runs;
	struct table table = {};
	bool partial;

	table_column(&table, ALIGN_LEFT, "");
	if (nr_runs == 1) {
		table_column(&table, ALIGN_RIGHT, "total");
	} else {
		char *title = format("mean of %u", nr_runs);

		table_column(&table, ALIGN_RIGHT, title);
		table_column(&table, ALIGN_RIGHT, "stddev");
		table_column(&table, ALIGN_RIGHT, "least");
		table_column(&table, ALIGN_RIGHT, "most");
		free(title);
	}

	partial = add_events(&table, summary);
	add_ipc(&table, summary);
	table_cell(&table, "switches");
	add_spread(&table, &summary->switches, nr_runs, as_count);
	table_cell(&table, "migrations");
	add_spread(&table, &summary->migrations, nr_runs, as_count);
	table_cell(&table, "CPU time");
	add_spread(&table, &summary->cpu_ns, nr_runs, as_duration);
	table_cell(&table, "elapsed");
	add_spread(&table, &summary->elapsed_ns, nr_runs, as_duration);
	table_print(&table);

	if (partial)
		puts("(N%): counted for only that share of the CPU time, and not scaled up.");
	print_suspects(summary);
	if (summary->lost_records)
		printf("%s switches were lost, so the totals may lack %s: raise --buffer-size.\n",
		       as_count(summary->lost_records).text,
		       as_duration(summary->unattributed_ns).text);
}
