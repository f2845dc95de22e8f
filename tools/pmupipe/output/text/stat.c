// SPDX-License-Identifier: MIT
/* The table of "stat". */
#include <math.h>

#include "marks.h"
#include "output/summary.h"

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
	for (size_t i = 0; i < summary->model->description->nr_events; i++) {
		const char *name = summary->model->description->events[i].name;
		struct scaled_count sum = summary->sums[i];
		struct short_text mark;

		if (!summary_shows(summary, i))
			continue;
		if (!sum.counted) {
			table_cell(table, "%s", name);
			table_cell(table, "not counted");
			end_row(table);
			continue;
		}
		mark = mark_coverage(marks, sum);
		table_cell(table, "%s%s%s", name, *mark.text ? " " : "", mark.text);
		add_spread(table, &summary->events[i], sum.scaled ? "~" : "",
			   is_clock(summary->model->description->events[i].code) ? as_duration :
										   as_count);
	}
}

static void add_ipc(struct table *table, const struct summary *summary)
{
	const struct description *description = summary->model->description;
	struct metric_value ipc = counts_ipc(description, description->nr_events, summary->sums);

	if (isnan(ipc.value))
		return;
	table_cell(table, "IPC");
	table_ipc(table, ipc);
	end_row(table);
}

static void add_metrics(struct table *table, const struct summary *summary)
{
	for (size_t i = 0; i < summary->model->metrics.nr; i++) {
		const struct metric *metric = &summary->model->metrics.all[i];

		table_cell(table, "%s", metric->name);
		table_cell(table, "%s",
			   as_metric(metric_evaluate(metric, ANY_CORE_TYPE, summary->sums)).text);
		end_row(table);
	}
}

static void print_suspects(const struct summary *summary)
{
	for (size_t i = 0; i < summary->model->description->nr_events; i++)
		if (description_is_suspect(summary->model->description, i, ANY_CORE_TYPE))
			printf("%s stayed at 0: these cores may lack it.\n",
			       summary->model->description->events[i].name);
}

void summary_print_table(const struct summary *summary)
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
	add_events(&table, &marks, summary);
	if (summary->model->metrics.nr)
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
	if (summary->model->description->is_user_only && !summary->hides_hardware &&
	    !is_software(summary->model->description->events[0].code))
		puts("The counts are of user space only.");
	if (summary->lost_records)
		printf("%s switches were lost, so the totals may lack %s: raise --buffer-size.\n",
		       as_count(summary->lost_records).text,
		       as_duration(summary->unattributed_ns).text);
}
