// SPDX-License-Identifier: MIT
/* The table of the hottest functions, and who calls them. */
#include <math.h>

#include "report.h"
#include "util/terminal.h"

#define MIN_SELF_SHARE		0.005
#define MAX_WITH_CALLERS	5
#define MAX_CALLERS		3
#define MAX_OBJECT_WIDTH	22

static void add_share(struct table *table, const struct functions *functions, uint64_t time_ns)
{
	table_cell(table, "%.1f%%", 100 * function_share(functions, time_ns));
}

static void add_function(struct table *table, const struct model *model,
			 const struct function_total *total)
{
	const struct description *description = model->description;
	char *object = for_terminal(basename(total->function->object));
	struct row ratios = row_of_intervals(model, total);

	table_cell(table, "%s", total->function->name);
	table_cell(table, "%s", cut_to_width(object, MAX_OBJECT_WIDTH));
	add_share(table, &model->functions, total->self.time_ns);
	if (description->has_stacks)
		add_share(table, &model->functions, total->total.time_ns);
	table_cell(table, "%s", as_count(total->self.samples).text);
	for (size_t i = 0; i < description->nr_events; i++) {
		struct scaled_count count = total->self.counts[i];

		if (!total->self.time_ns)
			table_cell(table, "-");
		else if (count.counted)
			table_cell(table, "%s~%s",
				   count_quality(count) == QUALITY_PARTIAL ? ">" : "",
				   as_rounded((double)count.total).text);
		else
			table_cell(table, "not counted");
	}
	if (has_ipc(description, description->nr_events))
		table_ipc(table, counts_ipc(description, description->nr_events, ratios.counts));
	free(ratios.counts);
	free(object);
}

static bool is_hot(const struct functions *functions, const struct function_total *total)
{
	return total == functions->all[0] ||
	       function_share(functions, total->self.time_ns) >= MIN_SELF_SHARE;
}

void print_callers(const struct output *output)
{
	const struct functions *functions = &output->model->functions;
	const char *pattern = output->model->filter->function;
	struct table table = {};
	size_t nr = 0;

	for (size_t i = 0; i < functions->nr && (output->all || nr < MAX_WITH_CALLERS); i++) {
		const struct function_total *total = functions->all[i];

		if (!total->nr_callers ||
		    (pattern ? !name_matches(pattern, total->function->name) :
			       !output->all && !is_hot(functions, total)))
			continue;
		if (!nr++)
			table_columns(&table, "Function, its callers", "total", "samples", NULL);
		table_cell(&table, "%s", total->function->name);
		add_share(&table, functions, total->total.time_ns);
		table_cell(&table, "%s", as_count(total->total.samples).text);
		for (size_t j = 0; j < total->nr_callers &&
		     (j < MAX_CALLERS || output->all || pattern); j++) {
			table_cell(&table, "  %s", total->callers[j]->function->name);
			add_share(&table, functions, total->callers[j]->time_ns);
			table_cell(&table, "%s", as_count(total->callers[j]->samples).text);
		}
	}
	if (!nr)
		return;
	putchar('\n');
	table_print(&table);
}

void print_functions(const struct output *output)
{
	const struct model *model = output->model;
	const struct functions *functions = &model->functions;
	struct table table = {};

	if (!functions->samples)
		return;
	table_column(&table, ALIGN_LEFT, "Function");
	table_column(&table, ALIGN_LEFT, "object");
	table_columns(&table, "self", model->description->has_stacks ? "total" : NULL, NULL);
	table_columns(&table, "samples", NULL);
	table_event_columns(&table, model->description);
	for (size_t i = 0; i < functions->nr; i++)
		add_function(&table, model, functions->all[i]);
	putchar('\n');
	table_print(&table);
	printf("~: a statistical share of the threads' exact totals, from %s samples.\n",
	       as_count(functions->samples).text);
	if (model->description->is_polled)
		puts("The ticks brought no counts, so a function's counts mostly follow its time.");
	else if (has_ipc(model->description, model->description->nr_events))
		printf("A function's ratios take %d intervals that began and ended in it.\n",
		       MIN_FUNCTION_INTERVALS);
}
