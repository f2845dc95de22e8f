/* SPDX-License-Identifier: MIT */
/* What each thread and process counted, and what belongs to none. */
#ifndef MODEL_THREAD_TOTALS_H
#define MODEL_THREAD_TOTALS_H

#include "filter.h"
#include "tasks.h"

/* It points into itself, so it must not move. The five sums add up to the CPUs' totals. */
struct thread_totals {
	const struct description *description;
	const struct filter *filter;	/* or NULL. Threads that it leaves out go to @others */
	/* Or NULL. The thread is NULL unless the run is a RUN_THREAD. */
	void (*on_run)(void *context, const struct run *run, struct thread *thread);
	void *context;
	struct runs runs;
	struct tasks tasks;
	uint32_t target_pid;	/* 0 for none */
	struct work target;	/* that process and its descendants */
	struct work others;
	struct work foreign;
	struct work idle;
	struct work unattributed;
};

void thread_totals_init(struct thread_totals *totals, const struct description *description);
void thread_totals_add(struct thread_totals *totals, const struct item *item);
/* Sums up the processes, around @target_pid unless that is 0. */
void thread_totals_finish(struct thread_totals *totals, uint32_t target_pid);
void thread_totals_free(struct thread_totals *totals);

/* The process that was recorded, or 0 if the capture names none. */
uint32_t recorded_target(const struct description *description);

/* Once finished, lists the processes that ran, the busiest first: NULL past the last. */
static inline const struct process *busy_process(const struct thread_totals *totals, size_t index)
{
	const struct tasks *tasks = &totals->tasks;

	return index < tasks->nr_processes && tasks->processes[index]->work.total ?
	       tasks->processes[index] : NULL;
}

#endif
