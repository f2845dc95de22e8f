// SPDX-License-Identifier: MIT
/* Where the time of the busiest threads went, and the totals of cgroups. */
#include "report.h"

#define MAX_THREADS	8
#define MAX_CGROUPS	8

static void add_thread(struct table *table, const struct model *model, const struct thread *thread)
{
	uint64_t in_kernel_ns;

	table_cell(table, "%s %u", thread_name(thread), thread->key.id);
	for (int state = 0; state < NR_SHOWN_STATES; state++) {
		uint64_t time_ns = state_ns(thread, state);

		table_cell(table, "%s", thread->states.is_unknown ? "n/a" :
			   time_ns ? as_duration(time_ns).text : "-");
	}
	if (kernel_ns(thread, &in_kernel_ns))
		table_cell(table, "~%.0f%%",
			   100 * (double)thread->kernel_samples / (double)thread->samples);
	else
		table_cell(table, "n/a");
	table_cell(table, "%s%s", is_part_of_program(model, &thread->work) ? "~" : "",
		   as_count(thread->minor_faults + thread->major_faults).text);
}

void print_states(const struct output *output)
{
	const struct thread_totals *totals = &output->model->threads;
	const struct description *description = totals->description;
	const struct thread *thread;
	struct table table = {};
	size_t nr = 0;

	for (size_t i = 0; (description->has_states || description->is_from_perf) &&
	     (thread = busy_thread(totals, i)) && (nr < MAX_THREADS || output->all); i++) {
		if (!is_subject(totals, thread->process))
			continue;
		if (!nr++)
			table_columns(&table, "Time of", "running", "runnable", "throttled",
				      "blocked", "sleeping", "kernel", "faults", NULL);
		add_thread(&table, output->model, thread);
	}
	if (!nr)
		return;
	putchar('\n');
	table_print(&table);
}

/* With one alone, it would repeat the sum of all threads. */
void print_cgroups(const struct output *output)
{
	const struct model *model = output->model;
	size_t nr = output->all ? model->cgroups.nr : MIN(model->cgroups.nr, MAX_CGROUPS);
	struct table table = {};
	struct marks marks = {};

	if (nr < 2)
		return;
	table_columns(&table, "Cgroup", "time", "throttled", NULL);
	table_event_columns(&table, model->description);
	for (size_t i = 0; i < nr; i++) {
		const struct cgroup_total *total = model->cgroups.all[i];

		table_cell(&table, "%s", total->path);
		table_cell(&table, "%s", as_duration(total->work.total->time_ns).text);
		table_cell(&table, "%s",
			   total->throttled_ns ? as_duration(total->throttled_ns).text : "-");
		table_row(&table, &marks, model->description, row_of_work(model, &total->work));
	}
	putchar('\n');
	table_print(&table);
	marks_explain(&marks, "the row's time");
	if (nr < model->cgroups.nr)
		printf("%zu more cgroups: --all shows them.\n", model->cgroups.nr - nr);
}
