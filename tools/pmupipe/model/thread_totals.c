// SPDX-License-Identifier: MIT
#include <sys/param.h>

#include "thread_totals.h"
#include "util/tree.h"

static struct work *work_of_thread(struct thread *thread, const struct run *run)
{
	/* The kernel's own count, whose range does not depend on the order of the rings. */
	thread->fewest_migrations = MIN(thread->fewest_migrations, run->migrations);
	thread->most_migrations = MAX(thread->most_migrations, run->migrations);
	thread->work.migrations = thread->most_migrations - thread->fewest_migrations;
	return &thread->work;
}

static void add_run(void *context, const struct run *run)
{
	struct thread_totals *totals = context;
	struct work *work = &totals->unattributed;
	struct thread *thread = NULL;

	if (run->owner == RUN_THREAD)
		thread = tasks_thread_of(&totals->tasks, run);
	if (totals->on_run)
		totals->on_run(totals->context, run, thread);

	if (thread && filter_admits_thread(totals->filter, run->pid, run->tid))
		work = work_of_thread(thread, run);
	else if (thread)
		work = &totals->others;
	else if (run->owner == RUN_IDLE)
		work = &totals->idle;
	else if (run->owner == RUN_FOREIGN)
		work = &totals->foreign;
	work_add_run(totals->description, work, run);
}

#define NR_SUMS	5
#define SUMS(totals) \
	{ &(totals)->target, &(totals)->others, &(totals)->foreign, &(totals)->idle, \
	  &(totals)->unattributed }

void thread_totals_init(struct thread_totals *totals, const struct description *description)
{
	struct work *sums[NR_SUMS] = SUMS(totals);

	*totals = (struct thread_totals) { .description = description };
	runs_init(&totals->runs, description, add_run, totals);
	for (size_t i = 0; i < NR_SUMS; i++)
		work_total(description, sums[i]);
}

void thread_totals_free(struct thread_totals *totals)
{
	struct work *sums[NR_SUMS] = SUMS(totals);
	size_t i;

	for (i = 0; i < NR_SUMS; i++)
		work_free(totals->description, sums[i]);
	for (i = 0; i < totals->tasks.nr_threads; i++)
		work_free(totals->description, &totals->tasks.threads[i]->work);
	for (i = 0; i < totals->tasks.nr_processes; i++)
		work_free(totals->description, &totals->tasks.processes[i]->work);
	tasks_free(&totals->tasks);
	runs_free(&totals->runs);
}

void thread_totals_add(struct thread_totals *totals, const struct item *item)
{
	runs_add(&totals->runs, item);
	tasks_add(&totals->tasks, item);
}

/* The busiest first, and what never ran last. */
static int compare_work(const struct work *left, const struct work *right)
{
	if (!left->total || !right->total)
		return !left->total - !right->total;
	return compare_keys(&right->total->time_ns, &left->total->time_ns);
}

static int compare_threads(const void *a, const void *b)
{
	const struct thread *left = *(struct thread *const *)a, *right = *(struct thread *const *)b;

	return compare_work(&left->work, &right->work) ?:
	       compare_keys(&left->key.birth_ns, &right->key.birth_ns);
}

static int compare_processes(const void *a, const void *b)
{
	const struct process *left = *(struct process *const *)a;
	const struct process *right = *(struct process *const *)b;

	return compare_work(&left->work, &right->work) ?:
	       compare_keys(&left->key.birth_ns, &right->key.birth_ns);
}

/* Where nothing ran, zero is the exact count of whatever was being counted elsewhere. */
static void settle_empty_sums(struct thread_totals *totals)
{
	struct work *sums[NR_SUMS] = SUMS(totals);

	for (size_t event = 0; event < totals->description->nr_events; event++) {
		bool counted = false;
		size_t i;

		for (i = 0; i < NR_SUMS; i++)
			counted |= sums[i]->total->events[event].counted;
		for (i = 0; i < NR_SUMS; i++)
			if (!sums[i]->total->time_ns)
				sums[i]->total->events[event].counted = counted;
	}
}

static void sum_up_processes(struct thread_totals *totals)
{
	const struct description *description = totals->description;
	struct tasks *tasks = &totals->tasks;

	tasks_mark_target(tasks, totals->target_pid);
	qsort(tasks->threads, tasks->nr_threads, sizeof(struct thread *), compare_threads);
	for (size_t i = 0; i < tasks->nr_threads && tasks->threads[i]->work.total; i++) {
		struct thread *thread = tasks->threads[i];
		struct process *process = thread->process;

		process->threads = grown(process->threads, process->nr_threads,
					 sizeof(struct thread *));
		process->threads[process->nr_threads++] = thread;
		work_add(description, &process->work, &thread->work);
		work_add(description, process->in_target ? &totals->target : &totals->others,
			 &thread->work);
	}
	qsort(tasks->processes, tasks->nr_processes, sizeof(struct process *), compare_processes);
}

void thread_totals_finish(struct thread_totals *totals, uint32_t target_pid)
{
	totals->target_pid = target_pid;
	if (totals->tasks.nr_threads)
		sum_up_processes(totals);
	settle_empty_sums(totals);
}

uint32_t recorded_target(const struct description *description)
{
	return (uint32_t)strtoul(description_note(description, "target") ?: "0", NULL, 10);
}
