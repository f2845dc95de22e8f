// SPDX-License-Identifier: MIT
#include "tasks.h"
#include "util/tree.h"

/* Stands for whichever CPU described a tid last. */
#define ANY_CPU		UINT32_MAX

/* What a tid means on one CPU. The rings are not in step, so each has its own. */
struct alias {
	uint64_t cpu_and_tid;
	struct thread *thread;
};

/* The oldest first. */
static int compare_ids(const void *a, const void *b)
{
	const struct task_id *left = a, *right = b;

	return compare_keys(&left->birth_ns, &right->birth_ns) ?:
	       (left->id > right->id) - (left->id < right->id);
}

static void *find(void *tree, struct task_id key)
{
	void **slot = tfind(&key, &tree, compare_ids);

	return slot ? *slot : NULL;
}

static struct process *get_process(struct tasks *tasks, struct task_id key)
{
	struct process *process = find(tasks->process_tree, key);

	if (!process) {
		process = zeroed(1, sizeof(*process));
		process->key = key;
		process->parent_at_ns = UINT64_MAX;
		checked(tsearch(process, &tasks->process_tree, compare_ids));
		tasks->processes = grown(tasks->processes, tasks->nr_processes,
					 sizeof(struct process *));
		tasks->processes[tasks->nr_processes++] = process;
	}
	return process;
}

static struct thread *get_thread(struct tasks *tasks, struct task_id key, struct task_id process)
{
	struct thread *thread = find(tasks->thread_tree, key);

	if (!thread) {
		thread = zeroed(1, sizeof(*thread));
		thread->key = key;
		thread->process = get_process(tasks, process);
		thread->fewest_migrations = UINT32_MAX;
		if (!thread->process->named_by || key.id == process.id)
			thread->process->named_by = thread;
		checked(tsearch(thread, &tasks->thread_tree, compare_ids));
		tasks->threads = grown(tasks->threads, tasks->nr_threads, sizeof(struct thread *));
		tasks->threads[tasks->nr_threads++] = thread;
	}
	return thread;
}

static struct alias *get_alias(struct tasks *tasks, uint64_t cpu, uint32_t tid)
{
	struct alias **recent = &tasks->recent[(cpu * 61 + tid) % NR_RECENT_ALIASES];
	uint64_t key = cpu << 32 | tid;

	if (!*recent || (*recent)->cpu_and_tid != key)
		*recent = tree_get(&tasks->aliases, key, sizeof(struct alias));
	return *recent;
}

void tasks_add(struct tasks *tasks, const struct item *item)
{
	const struct pmupipe_pkt_task *task = &item->ring.task;
	struct process *process;
	struct thread *thread;
	uint64_t time_ns;

	if (item->kind != ITEM_RING || item->ring.kind != PMUPIPE_RING_TASK)
		return;

	thread = get_thread(tasks, (struct task_id) { task->thread_birth_ns, task->tid },
			    (struct task_id) { task->process_birth_ns, task->pid });
	get_alias(tasks, item->ring.sample.cpu, task->tid)->thread = thread;
	get_alias(tasks, ANY_CPU, task->tid)->thread = thread;

	time_ns = item->ring.sample.timestamp_ns;
	if (time_ns >= thread->named_at_ns) {
		thread->named_at_ns = time_ns;
		memcpy(thread->comm, task->comm, sizeof(thread->comm));
	}
	/* The first parent counts: an orphan is adopted by init. */
	process = thread->process;
	if (time_ns < process->parent_at_ns && pmupipe_id_is_task(task->parent_pid)) {
		process->parent_at_ns = time_ns;
		process->parent = (struct task_id) { task->parent_birth_ns, task->parent_pid };
	}
}

struct thread *tasks_thread_of(struct tasks *tasks, const struct run *run)
{
	struct alias *alias = get_alias(tasks, run->cpu, run->tid);

	/* Only a damaged file names a thread that it has not described. */
	if (!alias->thread)
		alias->thread = get_alias(tasks, ANY_CPU, run->tid)->thread;
	if (!alias->thread || alias->thread->process->key.id != run->pid)
		alias->thread = get_thread(tasks, (struct task_id) { .id = run->tid },
					   (struct task_id) { .id = run->pid });
	return alias->thread;
}

static int compare_ages(const void *a, const void *b)
{
	return compare_ids(*(struct process *const *)a, *(struct process *const *)b);
}

void tasks_mark_target(struct tasks *tasks, uint32_t pid)
{
	bool found = false;

	if (!tasks->nr_processes)
		return;
	/* Parents are older than their children, so one pass will do. */
	qsort(tasks->processes, tasks->nr_processes, sizeof(struct process *), compare_ages);
	for (size_t i = 0; i < tasks->nr_processes; i++) {
		struct process *process = tasks->processes[i];
		const struct process *parent = find(tasks->process_tree, process->parent);

		process->in_target = parent && parent->in_target;
		if (!found && process->key.id == pid) {
			process->in_target = true;
			found = process->key.birth_ns;
		}
	}
}

void tasks_free(struct tasks *tasks)
{
	for (size_t i = 0; i < tasks->nr_processes; i++)
		free(tasks->processes[i]->threads);
	tdestroy(tasks->process_tree, free);
	tdestroy(tasks->thread_tree, free);
	tdestroy(tasks->aliases, free);
	free(tasks->processes);
	free(tasks->threads);
}
