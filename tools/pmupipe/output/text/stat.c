// SPDX-License-Identifier: MIT
#include <math.h>

#include "marks.h"
#include "stat.h"

void summary_init(struct summary *summary, const struct model *model)
{
	size_t nr_events = model->description->nr_events;

	*summary = (struct summary) {
		model->description, &model->metrics,
		.events = zeroed(nr_events, sizeof(*summary->events)),
		.sums = zeroed(nr_events, sizeof(*summary->sums)),
	};
}

void summary_free(struct summary *summary)
{
	free(summary->events);
	free(summary->sums);
}

void summary_add(struct summary *summary, const struct model *model, uint64_t elapsed_ns)
{
	const struct thread_totals *threads = &model->threads;
	const struct usage *usage = threads->target.total;

	summary->nr_repeats++;
	spread_add(&summary->elapsed_ns, elapsed_ns);
	spread_add(&summary->cpu_ns, usage->time_ns);
	spread_add(&summary->switches, usage->switches);
	spread_add(&summary->migrations, threads->target.migrations);
	for (size_t i = 0; i < usage->nr_events; i++) {
		struct scaled_count count = work_count(summary->description, &threads->target, i);

		if (count.counted)
			spread_add(&summary->events[i], count.total);
		count_add(&summary->sums[i], count);
	}
	summary->lost_records += model->cpus.lost_switches;
	summary->unattributed_ns += threads->unattributed.total->time_ns;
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
		struct scaled_count sum = summary->sums[i];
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
	struct metric_value ipc = counts_ipc(summary->description, summary->description->nr_events,
					     summary->sums);

	if (isnan(ipc.value))
		return;
	table_cell(table, "IPC");
	table_ipc(table, ipc);
	end_row(table);
}

static void add_metrics(struct table *table, const struct summary *summary)
{
	for (size_t i = 0; i < summary->metrics->nr; i++) {
		const struct metric *metric = &summary->metrics->all[i];

		table_cell(table, "%s", metric->name);
		table_cell(table, "%s",
			   as_metric(metric_evaluate(metric, ANY_CORE_TYPE, summary->sums)).text);
		end_row(table);
	}
}

static void print_suspects(const struct summary *summary)
{
	for (size_t i = 0; i < summary->description->nr_events; i++)
		if (description_is_suspect(summary->description, i, ANY_CORE_TYPE))
			printf("%s stayed at 0: these cores may lack it.\n",
			       summary->description->events[i].name);
}

void summary_print(struct summary *summary)
{
	unsigned int nr_repeats = summary->nr_repeats;
	char *title = format("mean of %u", nr_repeats);
	struct table table = {};
	struct marks marks = {};

	if (nr_repeats == 1)
		table_columns(&table, "", "total", NULL);
	else
		table_columns(&table, "", title, "stddev", "least", "most", NULL);
	free(title);
	for (size_t i = 0; i < summary->description->nr_events; i++)
		if (description_is_suspect(summary->description, i, ANY_CORE_TYPE))
			summary->sums[i] = (struct scaled_count) {};

	add_events(&table, &marks, summary);
	if (summary->metrics->nr)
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
