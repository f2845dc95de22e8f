// SPDX-License-Identifier: MIT
/* The table of totals by process and thread. */
#include "marks.h"
#include "model/model.h"
#include "util/memory.h"

/* The rest is summed up in a row. JSON and CSV have them all. */
#define MAX_PROCESSES	12
#define MAX_THREADS	8
#define INDENT		2

struct thread_table {
	struct table table;
	const struct description *description;
	struct ipc_events ipc;
	struct marks marks;
	bool all;
};

static void add_counts(struct thread_table *rows, const struct work *work)
{
	const struct description *description = rows->description;

	for (size_t i = 0; i < description->nr_events; i++)
		table_figure(&rows->table, &rows->marks, work_figure(description, work, i));
	if (rows->ipc.cycles != NO_EVENT)
		table_ratio(&rows->table, work_figure(description, work, rows->ipc.instructions),
			    work_figure(description, work, rows->ipc.cycles));
}

/* Takes over @label. With several core types, a row for each follows. */
static void add_work(struct thread_table *rows, int depth, char *label, const struct work *work,
		     bool is_threads)
{
	struct table *table = &rows->table;

	table_cell(table, "%*s%s", depth * INDENT, "", label);
	free(label);
	table_cell(table, "%s", as_duration(work->total->time_ns).text);
	table_cell(table, "%s", is_threads ? as_count(work->total->switches).text : "");
	table_cell(table, "%s", is_threads ? as_count(work->migrations).text : "");
	add_counts(rows, work);

	for (size_t i = 0; work->by_cores && i < rows->description->nr_cores; i++) {
		struct usage *usage = work->by_cores[i];

		if (!usage)
			continue;
		table_cell(table, "%*son %s", (depth + 1) * INDENT, "",
			   rows->description->cores[i].pmu);
		table_cell(table, "%s", as_duration(usage->time_ns).text);
		table_cell(table, "%s", is_threads ? as_count(usage->switches).text : "");
		table_cell(table, "%s", "");
		add_counts(rows, &(struct work) { usage });
	}
}

static char *label_of(const struct thread *thread, uint32_t id)
{
	return format("%s %u", thread && *thread->comm ? thread->comm : "?", id);
}

static void add_threads(struct thread_table *rows, const struct process *process)
{
	struct work rest = {};

	for (size_t i = 0; i < process->nr_threads; i++) {
		const struct thread *thread = process->threads[i];

		if (i < MAX_THREADS || rows->all)
			add_work(rows, 1, label_of(thread, thread->key.id), &thread->work, true);
		else
			work_add(rows->description, &rest, &thread->work);
	}
	if (rest.total)
		add_work(rows, 1, format("(%zu more)", process->nr_threads - MAX_THREADS), &rest,
			 true);
	work_free(rows->description, &rest);
}

static void add_processes(struct thread_table *rows, const struct thread_totals *totals)
{
	const struct process *process;
	struct work rest = {};
	size_t nr = 0;

	for (size_t i = 0; (process = busy_process(totals, i)); i++) {
		if (totals->target_pid && !process->in_target)
			continue;
		if (++nr > MAX_PROCESSES && !rows->all) {
			work_add(rows->description, &rest, &process->work);
			continue;
		}
		add_work(rows, 0, label_of(process->named_by, process->key.id), &process->work,
			 true);
		if (process->nr_threads > 1 || process->threads[0] != process->named_by)
			add_threads(rows, process);
	}
	if (rest.total)
		add_work(rows, 0, format("(%zu more)", nr - MAX_PROCESSES), &rest, true);
	work_free(rows->description, &rest);

	if (!totals->target_pid)
		return;
	if (nr != 1)
		add_work(rows, 0, format("(%u and children)", totals->target_pid), &totals->target,
			 true);
	add_work(rows, 0, format("(other processes)"), &totals->others, true);
}

static void add_columns(struct thread_table *rows)
{
	table_column(&rows->table, ALIGN_LEFT, "Process, thread");
	table_column(&rows->table, ALIGN_RIGHT, "time");
	table_column(&rows->table, ALIGN_RIGHT, "switches");
	table_column(&rows->table, ALIGN_RIGHT, "migrations");
	for (size_t i = 0; i < rows->description->nr_events; i++)
		table_column(&rows->table, ALIGN_RIGHT, rows->description->events[i].name);
	if (rows->ipc.cycles != NO_EVENT)
		table_column(&rows->table, ALIGN_RIGHT, "IPC");
}

void report_print_threads(const struct report *report)
{
	const struct description *description = report->description;
	const struct thread_totals *totals = &report->threads;
	struct thread_table rows = {
		.description = description,
		.all = report->all,
		.ipc = find_ipc_events(description->events, description->nr_events),
	};

	if (!totals->runs.has_switches)
		return;

	add_columns(&rows);
	add_processes(&rows, totals);
	if (totals->foreign.total->time_ns)
		add_work(&rows, 0, format("(other namespaces)"), &totals->foreign, false);
	add_work(&rows, 0, format("(idle)"), &totals->idle, false);
	if (totals->unattributed.total->time_ns)
		add_work(&rows, 0, format("(unattributed)"), &totals->unattributed, false);
	putchar('\n');
	table_print(&rows.table);

	if (totals->runs.lost_records)
		printf("%s switches were lost, so threads' totals are short: raise --buffer-size.\n",
		       as_count(totals->runs.lost_records).text);
	marks_explain(&rows.marks, "the row's time");
}
