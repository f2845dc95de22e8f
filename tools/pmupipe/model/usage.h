/* SPDX-License-Identifier: MIT */
/* A sum of runs: what a thread, a process or the idle CPUs counted. */
#ifndef MODEL_USAGE_H
#define MODEL_USAGE_H

#include "cpu_totals.h"
#include "ipc.h"
#include "runs.h"

/* Free it with free(). */
struct usage {
	uint64_t time_ns;
	uint64_t switches;	/* times that it got a CPU */
	size_t nr_events;
	struct event_total events[];	/* as in the description */
};

/* For the usage on one core type. */
static inline struct figure usage_figure(const struct usage *usage, size_t event)
{
	return event_total_figure(&usage->events[event], usage->time_ns);
}

/* The usage of a thread, or of several, on each core type. Starts as all zero. */
struct work {
	struct usage *total;		/* NULL until something is added */
	struct usage **by_cores;	/* as in the description; NULL with one core type */
	uint64_t migrations;
};

/* Creates the total if there is none. */
struct usage *work_total(const struct description *description, struct work *work);
void work_add_run(const struct description *description, struct work *work, const struct run *run);
void work_add(const struct description *description, struct work *work, const struct work *more);
void work_free(const struct description *description, struct work *work);
/* Each core type is scaled by itself, and those figures are added. */
struct figure work_figure(const struct description *description, const struct work *work,
			  size_t event);

/* The usage on the description's core type @index, or NULL if there was none. */
static inline struct usage *work_on_cores(const struct work *work, size_t index)
{
	return work->by_cores ? work->by_cores[index] : work->total;
}

#endif
