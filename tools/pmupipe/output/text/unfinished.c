// SPDX-License-Identifier: MIT
/* The table of the spans that began and have no end. */
#include <inttypes.h>

#include "report.h"

#define MAX_SHOWN	10

void print_unfinished(const struct output *output)
{
	const struct model *model = output->model;
	size_t nr = output->all ? model->nr_unfinished : MIN(model->nr_unfinished, MAX_SHOWN);
	struct table table = {};

	if (!nr)
		return;
	table_columns(&table, "Unfinished span", "pid", "tid", "start", "open for", NULL);
	for (size_t i = 0; i < nr; i++) {
		const struct unfinished_span *span = &model->unfinished[i];

		table_cell(&table, "%s", span->node->name);
		table_cell(&table, "%u", span->client->pid);
		table_cell(&table, "%" PRIu64, span->thread);
		table_cell(&table, "%s", as_moment(model_time_ns(model, span->start_ns)).text);
		table_cell(&table, "%s", as_duration(span->open_ns).text);
	}
	putchar('\n');
	table_print(&table);
	if (nr < model->nr_unfinished)
		printf("%s more were open for less long: --all shows them.\n",
		       as_count(model->nr_unfinished - nr).text);
	puts("These began but have no end, so the counts and times above leave them out.");
}
