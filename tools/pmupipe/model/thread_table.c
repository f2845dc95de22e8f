// SPDX-License-Identifier: MIT
#include "thread_table.h"
#include "util/process.h"

/* A thread that sleeps is looked for ever more rarely, down to once in this many intervals. */
#define RAREST_CHECK	64

struct latest_thread {
	uint64_t tid;
	struct thread *thread;
};

static struct process *get_process(struct thread_table *table, struct task_id key)
{
	struct process *process = map_get_key(&table->processes_by_key, &key, sizeof(key),
					      sizeof(*process));

	if (!process->nr_known_threads++) {
		process->key = key;
		*append(table->processes, table->nr_processes) = process;
	}
	return process;
}

/* From now on, its id stands for it. */
static struct thread *get_thread(struct thread_table *table, struct task_id key,
				 struct task_id process)
{
	struct thread *thread = map_get_key(&table->threads_by_key, &key, sizeof(key),
					    sizeof(*thread));
	struct latest_thread *latest = map_get(&table->latest_by_tid, key.id, sizeof(*latest));

	if (!thread->process) {
		*thread = (struct thread) {
			key, get_process(table, process), .fewest_migrations = UINT32_MAX,
		};
		if (!thread->process->named_by || key.id == process.id)
			thread->process->named_by = thread;
		*append(table->threads, table->nr_threads) = thread;
	}
	latest->thread = thread;
	return thread;
}

struct thread *thread_table_add(struct thread_table *table, const struct task *task)
{
	struct thread *thread = get_thread(table, task->thread, task->process);

	memcpy(thread->comm, task->comm, sizeof(thread->comm));
	/* The first parent counts: an orphan is adopted by init. */
	if (!thread->process->parent.id)
		thread->process->parent = task->parent;
	table->running[task->cpu] = NULL;
	return thread;
}

struct thread *thread_table_find(const struct thread_table *table, uint32_t pid, uint64_t tid)
{
	const struct latest_thread *latest = map_find(&table->latest_by_tid, tid);

	return latest && latest->thread->process->key.id == pid ? latest->thread : NULL;
}

struct thread *thread_table_owner(struct thread_table *table, const struct slice *slice)
{
	struct thread **running = &table->running[slice->cpu];
	struct owner owner = slice->owner;

	if (owner.kind != OWNER_THREAD)
		return NULL;
	if (slice->switched_in || !*running || (*running)->key.id != owner.tid)
		*running = thread_table_find(table, owner.pid, owner.tid);
	/* Only a damaged file names a thread that it has not described. */
	if (!*running || (*running)->process->key.id != owner.pid)
		*running = get_thread(table, (struct task_id) { .id = owner.tid },
				      (struct task_id) { .id = owner.pid });
	return *running;
}

static int compare_ages(const void *a, const void *b)
{
	struct task_id left = (*(struct process **)a)->key, right = (*(struct process **)b)->key;

	return compare_u64(&left.birth_ns, &right.birth_ns) ?:
	       (left.id > right.id) - (left.id < right.id);
}

void thread_table_mark_target(struct thread_table *table, uint32_t pid)
{
	bool found = false;

	/* Parents are older than their children, so one pass will do. */
	sort(table->processes, table->nr_processes, compare_ages);
	for (size_t i = 0; i < table->nr_processes; i++) {
		struct process *process = table->processes[i];
		const struct process *parent = map_find_key(&table->processes_by_key,
							    &process->parent,
							    sizeof(process->parent));

		process->in_target |= parent && parent->in_target;
		if (!found && process->key.id == pid) {
			process->in_target = true;
			found = process->key.birth_ns;
		}
	}
}

/* No record tells of an exit, and a ring need not describe a sleeper again, so ask the kernel. */
static bool has_ended(const struct thread *thread)
{
	unsigned int idle = thread->nr_idle_intervals;

	if (!idle || (idle & (idle - 1) && idle % RAREST_CHECK))
		return false;
	return !process_has_thread((pid_t)thread->process->key.id, (pid_t)thread->key.id);
}

static bool forget_if_ended(struct thread_table *table, struct thread *thread)
{
	struct latest_thread *latest = map_find(&table->latest_by_tid, thread->key.id);
	bool is_latest = latest && latest->thread == thread;

	if (is_latest && !has_ended(thread))
		return false;
	if (is_latest)
		map_remove(&table->latest_by_tid, latest);
	if (thread->process->named_by == thread)
		thread->process->named_by = NULL;
	thread->process->nr_known_threads--;
	map_remove(&table->threads_by_key, thread);
	return true;
}

void thread_table_clear(struct thread_table *table, const struct description *description,
			bool forgets)
{
	size_t nr_threads = 0, nr_processes = 0;

	for (size_t i = 0; i < table->nr_threads; i++) {
		struct thread *thread = table->threads[i];

		thread->nr_idle_intervals = thread->work.total ? 0 : thread->nr_idle_intervals + 1;
		work_free(description, &thread->work);
		free(thread->log);
		thread->log = NULL;
		if (!forgets || !forget_if_ended(table, thread))
			table->threads[nr_threads++] = thread;
	}
	for (size_t i = 0; i < table->nr_processes; i++) {
		struct process *process = table->processes[i];

		work_free(description, &process->work);
		free(process->threads);
		process->threads = NULL;
		process->nr_threads = 0;
		if (process->nr_known_threads)
			table->processes[nr_processes++] = process;
		else
			map_remove(&table->processes_by_key, process);
	}
	table->nr_threads = nr_threads;
	table->nr_processes = nr_processes;
	memset(table->running, 0, sizeof(table->running));
}

void thread_table_free(struct thread_table *table)
{
	map_free(&table->processes_by_key);
	map_free(&table->threads_by_key);
	map_free(&table->latest_by_tid);
	free(table->processes);
	free(table->threads);
	memset(table, 0, sizeof(*table));
}
