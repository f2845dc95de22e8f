/* SPDX-License-Identifier: MIT */
/* A capture as things on a time axis, for the outputs that draw one. */
#ifndef MODEL_TIMELINE_H
#define MODEL_TIMELINE_H

#include "model/metrics/metrics.h"
#include "spans.h"
#include "tasks.h"

/* What one CPU counted in a sample, or in several that were added up. */
struct reading {
	unsigned int cpu;
	uint64_t start_ns;
	uint64_t end_ns;
	uint64_t time_ns;	/* that its samples cover */
	uint64_t absent_ticks;	/* lost or late, so that nothing is known but the mean */
	struct turn_pool events[PMUPIPE_MAX_EVENTS];	/* as in the description */
};

/* The time for which one owner had a CPU without a break. */
struct stint {
	unsigned int cpu;
	uint64_t start_ns;
	uint64_t end_ns;
	const struct thread *thread;
	enum pmupipe_departure departure;
};

/* Each CPU's readings and stints come in order. */
struct course_observer {
	void (*on_reading)(void *context, const struct reading *reading);
	void (*on_stint)(void *context, const struct stint *stint);
	struct activity_observer clients;	/* has the context */
};

/*
 * The tracks of a CPU are the rates of the first @nr_events events, and then the metrics.
 * It points into itself, so it must not move.
 */
struct course {
	struct capture *capture;
	const struct filter *filter;
	const struct metrics *metrics;
	size_t nr_events;
	struct course_observer observer;
	struct runs runs;
	struct tasks tasks;
	struct activity activity;
	struct cpu_course **by_cpu;
	struct figure *figures;
};

struct track_value {
	double value;	/* NaN if it was not counted, or is not available */
	bool estimated;
};

/* Rewinds @capture. @filter may be NULL. */
void course_init(struct course *course, struct capture *capture, const struct filter *filter);
/* Threads and spans stay valid until course_free(). */
void course_follow(struct course *course, const struct metrics *metrics,
		   struct course_observer observer);
void course_free(struct course *course);

/* Yields the first @nr tracks. Rates are per second of counting. */
void course_evaluate(const struct course *course, const struct reading *reading,
		     struct track_value *values, size_t nr);

#endif
