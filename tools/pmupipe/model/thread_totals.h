/* SPDX-License-Identifier: MIT */
/* What each thread and process counted, and what belongs to none. */
#ifndef MODEL_THREAD_TOTALS_H
#define MODEL_THREAD_TOTALS_H

#include "thread_table.h"

/* Starts as all zero but for the first. The five sums add up to the CPUs' totals. */
struct thread_totals {
	const struct description *description;
	struct thread_table table;
	uint32_t target_pid;	/* 0 for none */
	const char *target_cgroup;	/* in its place, or NULL */
	struct work target;	/* that process and its descendants */
	struct work others;
	struct work foreign;
	struct work idle;
	struct work unattributed;
};

/* A thread that is not wanted comes as NULL, and goes to the others. */
void thread_totals_add(struct thread_totals *totals, const struct slice *slice,
		       struct thread *thread);
/* Sums up the processes, around @target_pid unless that is 0. */
void thread_totals_finish(struct thread_totals *totals, uint32_t target_pid);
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
	return totals->target_pid || totals->target_cgroup;
}

/* Whether it is of the target, if there is one. */
static inline bool is_subject(const struct thread_totals *totals, const struct process *process)
{
	return !has_target(totals) || process->in_target;
}

#endif
