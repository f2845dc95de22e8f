// SPDX-License-Identifier: MIT
#include <math.h>

#include "marks.h"

struct short_text mark_coverage(struct marks *marks, struct scaled_count count)
{
	double counted = floor(100 * count_coverage(count));
	struct short_text mark = {};

	if (count.scaled && count_quality(count) == QUALITY_PARTIAL) {
		snprintf(mark.text, sizeof(mark.text), "(%.0f%% of %.0f%%)", counted,
			 floor(100 * count_scaled_coverage(count)));
		marks->partly_scaled = true;
	} else if (count_coverage(count) < 1) {
		snprintf(mark.text, sizeof(mark.text), "(%.0f%%)", counted);
		*(count.scaled ? &marks->scaled : &marks->partial) = true;
	} else {
		marks->divided |= count.scaled;
	}
	return mark;
}

void table_count(struct table *table, struct marks *marks, struct scaled_count count)
{
	struct short_text mark;

	if (!count.counted) {
		table_cell(table, "not counted");
		return;
	}
	mark = mark_coverage(marks, count);
	table_cell(table, "%s%s%s%s", mark.text, *mark.text ? " " : "", count.scaled ? "~" : "",
		   as_count(count.total).text);
}

void table_ipc(struct table *table, struct metric_value ipc)
{
	if (isnan(ipc.value))
		table_cell(table, "-");
	else
		table_cell(table, "%s%.2f", ipc.estimated ? "~" : "", ipc.value);
}

void table_percentile(struct table *table, const struct histogram *times, unsigned int percent)
{
	table_cell(table, "%s%s", histogram_is_exact(times, percent) ? "" : "~",
		   times->count ? as_duration(histogram_percentile(times, percent)).text : "-");
}

void table_event_columns(struct table *table, const struct description *description)
{
	for (size_t i = 0; i < description->nr_events; i++)
		table_column(table, ALIGN_RIGHT, description->events[i].name);
	if (has_ipc(description, description->nr_events))
		table_column(table, ALIGN_RIGHT, "IPC");
}

void table_row(struct table *table, struct marks *marks, const struct description *description,
	       struct row row)
{
	for (size_t i = 0; i < description->nr_events; i++)
		table_count(table, marks, row.counts[i]);
	if (has_ipc(description, description->nr_events))
		table_ipc(table, counts_ipc(description, description->nr_events, row.counts));
	free(row.counts);
}

void marks_explain(const struct marks *marks, const char *whole)
{
	if (marks->partial)
		printf("(N%%): counted for only that share of %s, and not scaled up.\n", whole);
	if (marks->scaled)
		printf("(N%%) ~: an estimate, from turns that cover that share of %s.\n", whole);
	if (marks->divided)
		puts("~: an estimate: perf events cannot be read as threads take turns on a CPU.");
	if (marks->partly_scaled)
		printf("(N%% of M%%) ~: an estimate for only M%% of %s, from turns in N%%.\n",
		       whole);
}
