// SPDX-License-Identifier: MIT
/* The table of totals by process and thread. */
#include "report.h"

#define INDENT		2

struct thread_rows {
	struct table table;
	const struct model *model;
	const struct description *description;
	struct marks marks;
};

/* Takes over @label. With several core types, a row for each follows. */
static void add_work(struct thread_rows *rows, int depth, char *label, const struct work *work,
		     bool is_threads)
{
	struct table *table = &rows->table;

	table_cell(table, "%*s%s", depth * INDENT, "", label);
	free(label);
	table_cell(table, "%s", as_duration(work->total->time_ns).text);
	table_cell(table, "%s", is_threads ? as_count(work->total->switches).text : "");
	table_cell(table, "%s", is_threads ? as_count(work->migrations).text : "");
	table_row(table, &rows->marks, rows->description, row_of_work(rows->model, work));

	for (size_t i = 0; work->by_cores && i < rows->description->nr_cores; i++) {
		struct usage *usage = work->by_cores[i];

		if (!usage)
			continue;
		table_cell(table, "%*son %s", (depth + 1) * INDENT, "",
			   rows->description->cores[i].pmu);
		table_cell(table, "%s", as_duration(usage->time_ns).text);
		table_cell(table, "%s", is_threads ? as_count(usage->switches).text : "");
		table_cell(table, "%s", "");
		table_row(table, &rows->marks, rows->description,
			  row_of_usage(rows->model, usage, i));
	}
}

static char *label_of(const struct thread *thread, uint32_t id)
{
	return format("%s %u", thread_name(thread), id);
}

static void add_threads(struct thread_rows *rows, const struct process *process)
{
	for (size_t i = 0; i < process->nr_threads; i++) {
		const struct thread *thread = process->threads[i];

		add_work(rows, 1, label_of(thread, thread->key.id), &thread->work, true);
	}
}

static void add_processes(struct thread_rows *rows, const struct thread_totals *totals)
{
	const struct process *process;
	size_t nr = 0;
	char *label;

	for (size_t i = 0; (process = busy_process(totals, i)); i++) {
		if (!is_subject(totals, process))
			continue;
		nr++;
		add_work(rows, 0, label_of(process->named_by, process->key.id), &process->work,
			 true);
		if (process->nr_threads > 1 || process->threads[0] != process->named_by)
			add_threads(rows, process);
	}

	if (!has_target(totals))
		return;
	label = target_label(totals);
	if (totals->target_cgroup || nr != 1)
		add_work(rows, 0, format("(%s)", label), &totals->target, true);
	if (!rows->description->is_of_program && !totals->shows_all)
		add_work(rows, 0, format("(other processes)"), &totals->others, true);
	free(label);
}

void print_threads(const struct output *output)
{
	const struct model *model = output->model;
	const struct description *description = model->description;
	const struct thread_totals *totals = &model->threads;
	struct thread_rows rows = { .model = model, description };

	if (!model->description->has_switches)
		return;

	table_columns(&rows.table, "Process, thread", "time", "switches", "migrations", NULL);
	table_event_columns(&rows.table, description);
	add_processes(&rows, totals);
	if (totals->foreign.total->time_ns && !description->is_of_program)
		add_work(&rows, 0, format("(other namespaces)"), &totals->foreign, false);
	if (!description->is_of_program)
		add_work(&rows, 0, format("(idle)"), &totals->idle, false);
	if (totals->unattributed.total->time_ns)
		add_work(&rows, 0, format("(unattributed)"), &totals->unattributed, false);
	putchar('\n');
	table_print(&rows.table);

	if (model->cpus.lost_switches)
		printf("%s switches were lost, so threads' totals are short: raise --buffer-size.\n",
		       as_count(model->cpus.lost_switches).text);
	marks_explain(&rows.marks, "the row's time");
}
