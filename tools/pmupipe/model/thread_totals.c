// SPDX-License-Identifier: MIT
#include "thread_totals.h"

void thread_totals_add(struct thread_totals *totals, const struct slice *slice,
		       struct thread *thread)
{
	struct work *const rest[] = {
		[OWNER_UNKNOWN] = &totals->unattributed, [OWNER_IDLE] = &totals->idle,
		[OWNER_FOREIGN] = &totals->foreign, [OWNER_THREAD] = &totals->others,
	};

	work_add_slice(totals->description, thread ? &thread->work : rest[slice->owner.kind],
		       slice);
	if (!thread)
		return;
	/* The kernel's own count, which also knows the moves to CPUs that are not sampled. */
	thread->fewest_migrations = MIN(thread->fewest_migrations, slice->owner.migrations);
	thread->most_migrations = MAX(thread->most_migrations, slice->owner.migrations);
	thread->work.migrations = thread->most_migrations - thread->fewest_migrations;
}

#define NR_SUMS	5
#define SUMS(totals) \
	{ &(totals)->target, &(totals)->others, &(totals)->foreign, &(totals)->idle, \
	  &(totals)->unattributed }

void thread_totals_clear(struct thread_totals *totals, bool forgets)
{
	struct work *sums[NR_SUMS] = SUMS(totals);

	for (size_t i = 0; i < NR_SUMS; i++)
		work_free(totals->description, sums[i]);
	thread_table_clear(&totals->table, totals->description, forgets);
}

/* The busiest first, and what never ran last. */
static int compare_work(const struct work *left, const struct work *right)
{
	if (!left->total || !right->total)
		return !left->total - !right->total;
	return compare_u64(&right->total->time_ns, &left->total->time_ns);
}

static int compare_threads(const void *a, const void *b)
{
	const struct thread *left = *(struct thread *const *)a, *right = *(struct thread *const *)b;

	return compare_work(&left->work, &right->work) ?:
	       compare_u64(&left->key.birth_ns, &right->key.birth_ns);
}

static int compare_processes(const void *a, const void *b)
{
	const struct process *left = *(struct process *const *)a;
	const struct process *right = *(struct process *const *)b;

	return compare_work(&left->work, &right->work) ?:
	       compare_u64(&left->key.birth_ns, &right->key.birth_ns);
}

/* Where nothing ran, zero is the exact count of whatever was being counted elsewhere. */
static void settle_empty_sums(struct thread_totals *totals)
{
	struct work *sums[NR_SUMS] = SUMS(totals);

	for (size_t i = 0; i < NR_SUMS; i++)
		work_total(totals->description, sums[i]);
	for (size_t event = 0; event < totals->description->nr_events; event++) {
		bool counted = false;

		for (size_t i = 0; i < NR_SUMS; i++)
			counted |= sums[i]->total->events[event].counted;
		for (size_t i = 0; i < NR_SUMS; i++)
			if (!sums[i]->total->time_ns)
				sums[i]->total->events[event].counted = counted;
	}
}

static void sum_up_processes(struct thread_totals *totals)
{
	const struct description *description = totals->description;
	struct thread_table *table = &totals->table;

	for (const pid_t *pid = totals->target_pids; pid && *pid; pid++)
		thread_table_mark_target(table, *pid);
	sort(table->threads, table->nr_threads, compare_threads);
	for (size_t i = 0; i < table->nr_threads && table->threads[i]->work.total; i++) {
		struct thread *thread = table->threads[i];
		struct process *process = thread->process;

		*append(process->threads, process->nr_threads) = thread;
		work_add(description, &process->work, &thread->work);
		work_add(description, process->in_target ? &totals->target : &totals->others,
			 &thread->work);
	}
	sort(table->processes, table->nr_processes, compare_processes);
}

static void copy_list(pid_t **to, const pid_t *from)
{
	free(*to);
	for (*to = NULL; from && *from; from++)
		pid_list_add(to, *from);
}

void thread_totals_set_target(struct thread_totals *totals, const pid_t *pids, const pid_t *tids)
{
	copy_list(&totals->target_pids, pids);
	copy_list(&totals->target_tids, tids);
}

char *target_label(const struct thread_totals *totals)
{
	const char *first = totals->target_tids ? "thread " : "";
	char *label = NULL;

	if (totals->target_cgroup)
		return format("cgroup %s", totals->target_cgroup);
	for (const pid_t *id = totals->target_tids ?: totals->target_pids; id && *id; id++)
		extend_text(&label, "%s%d", label ? "," : first, *id);
	extend_text(&label, "%s", totals->target_tids ? "" : " and children");
	return label;
}

void thread_totals_finish(struct thread_totals *totals)
{
	if (totals->table.nr_threads)
		sum_up_processes(totals);
	settle_empty_sums(totals);
}
