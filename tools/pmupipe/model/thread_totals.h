/* SPDX-License-Identifier: MIT */
/* What each thread and process counted, and what belongs to none. */
#ifndef MODEL_THREAD_TOTALS_H
#define MODEL_THREAD_TOTALS_H

#include "thread_table.h"
#include "util/process.h"

/* Starts as all zero but for the first. The five sums add up to the CPUs' totals. */
struct thread_totals {
	const struct description *description;
	struct thread_table table;
	pid_t *target_pids;	/* a list, or NULL */
	pid_t *target_tids;	/* the same: the only threads that are wanted */
	const char *target_cgroup;	/* in their place, or NULL */
	bool shows_all;		/* a report is about all processes, whatever the target */
	struct work target;	/* those processes and their descendants */
	struct work others;
	struct work foreign;
	struct work idle;
	struct work unattributed;
};

/* A thread that is not wanted comes as NULL, and goes to the others. */
void thread_totals_add(struct thread_totals *totals, const struct slice *slice,
		       struct thread *thread);
/* Copies the lists, which may be NULL. */
void thread_totals_set_target(struct thread_totals *totals, const pid_t *pids, const pid_t *tids);
/* Sums up the processes. */
void thread_totals_finish(struct thread_totals *totals);
/* As for thread_table_clear(). */
void thread_totals_clear(struct thread_totals *totals, bool forgets);

/* Once finished, these list those that ran, the busiest first: NULL past the last. */
static inline const struct process *busy_process(const struct thread_totals *totals, size_t index)
{
	const struct thread_table *table = &totals->table;

	return index < table->nr_processes && table->processes[index]->work.total ?
	       table->processes[index] : NULL;
}

static inline const struct thread *busy_thread(const struct thread_totals *totals, size_t index)
{
	const struct thread_table *table = &totals->table;

	return index < table->nr_threads && table->threads[index]->work.total ?
	       table->threads[index] : NULL;
}

static inline bool has_target(const struct thread_totals *totals)
{
	return totals->target_pids || totals->target_cgroup;
}

/* The first, or 0. */
static inline uint32_t target_pid(const struct thread_totals *totals)
{
	return totals->target_pids ? *totals->target_pids : 0;
}

static inline bool is_wanted_thread(const struct thread_totals *totals, uint64_t tid)
{
	return !totals->target_tids || pid_list_has(totals->target_tids, (pid_t)tid);
}

/* Like "1234 and children". To be freed. */
char *target_label(const struct thread_totals *totals);

/* Whether it is of the target, if there is one. */
static inline bool is_subject(const struct thread_totals *totals, const struct process *process)
{
	return !has_target(totals) || totals->shows_all || process->in_target;
}

#endif
