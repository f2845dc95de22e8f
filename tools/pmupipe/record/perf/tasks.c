// SPDX-License-Identifier: MIT
#include <stdio.h>

#include "tasks.h"
#include "util/process.h"

/* The last switch of a task that has exited may come a while later. */
#define EXIT_GRACE_NS	1000000000

struct latest_task {
	uint64_t tid;
	struct perf_task *task;
};

static struct perf_task *add_task(struct tasks *tasks, struct pmupipe_pkt_task description)
{
	struct latest_task *latest = map_get(&tasks->by_tid, description.tid, sizeof(*latest));
	struct perf_task *task = zeroed(1, sizeof(*task) + tasks->nr_cpus * sizeof(void *));

	*task = (struct perf_task) { description, 1, .earlier = latest->task };
	latest->task = task;
	return task;
}

/* A birth need only tell apart and order. These are in ticks, and so before any fork of ours. */
static struct perf_task *add_from_proc(struct tasks *tasks, struct sample_id id)
{
	struct process_stat thread = process_read_stat((pid_t)id.tid);
	struct process_stat process = process_read_stat((pid_t)id.pid);
	const struct latest_task *main_thread = map_find(&tasks->by_tid, id.pid);
	const struct latest_task *parent = map_find(&tasks->by_tid, process.parent);
	struct pmupipe_pkt_task description = {
		.pid = id.pid, id.tid, process.parent, PMUPIPE_TASK_SEEN,
		main_thread ? main_thread->task->description.process_birth_ns :
			      process.start_ticks + 1,
		thread.start_ticks + 1,
		parent ? parent->task->description.process_birth_ns :
			 process_read_stat(process.parent).start_ticks + 1,
	};

	memcpy(description.comm, thread.comm, sizeof(description.comm));
	return add_task(tasks, description);
}

struct perf_task *tasks_get(struct tasks *tasks, struct sample_id id)
{
	const struct latest_task *latest = map_find(&tasks->by_tid, id.tid);
	struct perf_task *task = latest ? latest->task : NULL;

	while (task && task->earlier && task->description.thread_birth_ns > id.time_ns)
		task = task->earlier;
	return task && task->description.pid == id.pid ? task : add_from_proc(tasks, id);
}

static void add_fork(struct tasks *tasks, const struct fork_record *fork, uint64_t time_ns)
{
	struct pmupipe_pkt_task child = tasks_get(tasks, (struct sample_id) {
		fork->parent_pid, fork->parent_tid, time_ns,
	})->description;

	if (fork->pid != child.pid) {
		child.parent_pid = child.pid;
		child.parent_birth_ns = child.process_birth_ns;
		child.process_birth_ns = time_ns;
	}
	child.pid = fork->pid;
	child.tid = fork->tid;
	child.thread_birth_ns = time_ns;
	add_task(tasks, child);
}

static void rename_task(struct tasks *tasks, const struct comm_record *comm, uint64_t time_ns)
{
	struct perf_task *task = tasks_get(tasks, (struct sample_id) {
		comm->pid, comm->tid, time_ns,
	});

	memset(task->description.comm, 0, sizeof(task->description.comm));
	snprintf(task->description.comm, sizeof(task->description.comm), "%s", comm->comm);
	task->version++;
	/* A thread that executes takes the place of the main one, which has exited for that. */
	task->exit_ns = 0;
}

void tasks_apply(struct tasks *tasks, const struct perf_event_header *record)
{
	const struct fork_record *fork = (const void *)record;
	const struct sample_id *id = id_of(record);

	if (record->type == PERF_RECORD_FORK && pmupipe_id_is_task(fork->tid)) {
		add_fork(tasks, fork, id->time_ns);
	} else if (record->type == PERF_RECORD_COMM && pmupipe_id_is_task(id->tid)) {
		rename_task(tasks, (const void *)record, id->time_ns);
	} else if (record->type == PERF_RECORD_EXIT && pmupipe_id_is_task(id->tid)) {
		tasks_get(tasks, *id)->exit_ns = id->time_ns;
		*append(tasks->exited, tasks->nr_exited) = id->tid;
	}
}

void tasks_for_each(struct tasks *tasks, void (*visit)(struct perf_task *task, void *context),
		    void *context)
{
	map_for_each(struct latest_task, latest, &tasks->by_tid)
		visit(latest->task, context);
}

static void free_task(const struct tasks *tasks, struct perf_task **link)
{
	struct perf_task *task = *link;

	for (unsigned int cpu = 0; cpu < tasks->nr_cpus; cpu++)
		free(task->accounts[cpu]);
	*link = task->earlier;
	free(task);
}

/* Returns whether any with that id has exited, and must stay for now. */
static bool forget(struct tasks *tasks, uint32_t tid, uint64_t before_ns)
{
	struct latest_task *latest = map_find(&tasks->by_tid, tid);
	bool stays = false;

	if (!latest)
		return false;
	for (struct perf_task **link = &latest->task; *link;) {
		if ((*link)->exit_ns && (*link)->exit_ns + EXIT_GRACE_NS < before_ns &&
		    !(*link)->nr_running) {
			free_task(tasks, link);
			continue;
		}
		stays |= !!(*link)->exit_ns;
		link = &(*link)->earlier;
	}
	if (!latest->task)
		map_remove(&tasks->by_tid, latest);
	return stays;
}

void tasks_forget_exited(struct tasks *tasks, uint64_t before_ns)
{
	size_t nr_kept = 0;

	for (size_t i = 0; i < tasks->nr_exited; i++)
		if (forget(tasks, tasks->exited[i], before_ns))
			tasks->exited[nr_kept++] = tasks->exited[i];
	tasks->nr_exited = nr_kept;
}

void tasks_free(struct tasks *tasks)
{
	map_for_each(struct latest_task, latest, &tasks->by_tid)
		while (latest->task)
			free_task(tasks, &latest->task);
	map_free(&tasks->by_tid);
	free(tasks->exited);
}
