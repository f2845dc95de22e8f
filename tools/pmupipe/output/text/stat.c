// SPDX-License-Identifier: MIT
#include <math.h>

#include "marks.h"
#include "read/suspects.h"
#include "stat.h"
#include "util/memory.h"

void summary_init(struct summary *summary, const struct description *description,
		  const struct metric_options *options)
{
	*summary = (struct summary) {
		.description = description,
		.events = zeroed(description->nr_events, sizeof(*summary->events)),
		.sums = zeroed(description->nr_events, sizeof(*summary->sums)),
	};
	if (options->names)
		metrics_load(&summary->metrics, description, description->events,
			     description->nr_events, options);
}

void summary_free(struct summary *summary)
{
	metrics_free(&summary->metrics);
	free(summary->events);
	free(summary->sums);
}

void summary_add(struct summary *summary, const struct thread_totals *run, uint64_t elapsed_ns)
{
	const struct usage *usage = run->target.total;

	summary->nr_runs++;
	spread_add(&summary->elapsed_ns, elapsed_ns);
	spread_add(&summary->cpu_ns, usage->time_ns);
	spread_add(&summary->switches, usage->switches);
	spread_add(&summary->migrations, run->target.migrations);
	for (size_t i = 0; i < usage->nr_events; i++) {
		struct figure figure = work_figure(summary->description, &run->target, i);

		if (figure.counted)
			spread_add(&summary->events[i], figure.total);
		figure_add(&summary->sums[i], figure);
	}
	summary->lost_records += run->runs.lost_records;
	summary->unattributed_ns += run->unattributed.total->time_ns;
}

static void end_row(struct table *table)
{
	while (table->nr_cells % table->nr_columns)
		table_cell(table, "%s", "");
}

static void add_spread(struct table *table, const struct spread *spread, const char *mark,
		       struct short_text (*as_text)(uint64_t value))
{
	table_cell(table, "%s%s", mark, as_text((uint64_t)round(spread->mean)).text);
	if (spread->nr == 1) {
		end_row(table);
		return;
	}
	table_cell(table, "%.2f%%", spread_percent(spread));
	table_cell(table, "%s%s", mark, as_text(spread->least).text);
	table_cell(table, "%s%s", mark, as_text(spread->most).text);
}

static void add_events(struct table *table, struct marks *marks, const struct summary *summary)
{
	for (size_t i = 0; i < summary->description->nr_events; i++) {
		const char *name = summary->description->events[i].name;
		struct figure sum = summary->sums[i];
		struct short_text mark;

		if (!sum.counted) {
			table_cell(table, "%s", name);
			table_cell(table, "not counted");
			end_row(table);
			continue;
		}
		mark = mark_coverage(marks, sum);
		table_cell(table, "%s%s%s", name, *mark.text ? " " : "", mark.text);
		add_spread(table, &summary->events[i], sum.scaled ? "~" : "", as_count);
	}
}

static void add_ipc(struct table *table, const struct summary *summary)
{
	struct ipc_events ipc = find_ipc_events(summary->description->events,
						summary->description->nr_events);
	const struct figure *sums = summary->sums;

	if (ipc.cycles == NO_EVENT || isnan(figure_ratio(sums[ipc.instructions], sums[ipc.cycles])))
		return;
	table_cell(table, "IPC");
	table_ratio(table, sums[ipc.instructions], sums[ipc.cycles]);
	end_row(table);
}

static void add_metrics(struct table *table, const struct summary *summary)
{
	for (size_t i = 0; i < summary->metrics.nr; i++) {
		const struct metric *metric = &summary->metrics.all[i];

		table_cell(table, "%s", metric->name);
		table_cell(table, "%s",
			   as_metric(metric_evaluate(metric, ANY_CORE_TYPE, summary->sums)).text);
		end_row(table);
	}
}

void summary_drop_silent(struct summary *summary)
{
	for (size_t i = 0; i < summary->description->nr_events; i++)
		if (is_silent(summary->description, i, ANY_CORE_TYPE))
			summary->sums[i] = (struct figure) {};
}

static void print_suspects(const struct summary *summary)
{
	for (size_t i = 0; i < summary->description->nr_events; i++)
		if (is_silent(summary->description, i, ANY_CORE_TYPE))
			printf("%s stayed at 0: these cores may lack it.\n",
			       summary->description->events[i].name);
}

void summary_print(const struct summary *summary)
{
	unsigned int nr_runs = summary->nr_runs;
	struct table table = {};
	struct marks marks = {};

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

	add_events(&table, &marks, summary);
	if (summary->metrics.nr)
		add_metrics(&table, summary);
	else
		add_ipc(&table, summary);
	table_cell(&table, "switches");
	add_spread(&table, &summary->switches, "", as_count);
	table_cell(&table, "migrations");
	add_spread(&table, &summary->migrations, "", as_count);
	table_cell(&table, "CPU time");
	add_spread(&table, &summary->cpu_ns, "", as_duration);
	table_cell(&table, "elapsed");
	add_spread(&table, &summary->elapsed_ns, "", as_duration);
	table_print(&table);

	marks_explain(&marks, "the CPU time");
	print_suspects(summary);
	if (summary->lost_records)
		printf("%s switches were lost, so the totals may lack %s: raise --buffer-size.\n",
		       as_count(summary->lost_records).text,
		       as_duration(summary->unattributed_ns).text);
}
