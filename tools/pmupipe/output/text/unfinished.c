// SPDX-License-Identifier: MIT
/* The table of the spans that began and have no end. */
#include <inttypes.h>

#include "model/model.h"
#include "util/table.h"
#include "util/text.h"

#define MAX_SHOWN	10

void report_print_unfinished(const struct report *report)
{
	const struct activity *activity = &report->activity;
	size_t nr = report->all ? activity->nr_unfinished : MIN(activity->nr_unfinished, MAX_SHOWN);
	struct table table = {};

	if (!nr)
		return;
	table_column(&table, ALIGN_LEFT, "Unfinished span");
	table_column(&table, ALIGN_RIGHT, "pid");
	table_column(&table, ALIGN_RIGHT, "tid");
	table_column(&table, ALIGN_RIGHT, "start");
	table_column(&table, ALIGN_RIGHT, "open for");
	for (size_t i = 0; i < nr; i++) {
		const struct unfinished_span *span = &activity->unfinished[i];

		table_cell(&table, "%s", span->node->name);
		table_cell(&table, "%u", span->client->peer.pid);
		table_cell(&table, "%" PRIu64, span->thread);
		table_cell(&table, "%s", as_moment(report_time_ns(report, span->start_ns)).text);
		table_cell(&table, "%s", as_duration(span->open_ns).text);
	}
	putchar('\n');
	table_print(&table);
	if (nr < activity->nr_unfinished)
		printf("%s more were open for less long: --all shows them.\n",
		       as_count(activity->nr_unfinished - nr).text);
	puts("These began but have no end, so the counts and times above leave them out.");
}
