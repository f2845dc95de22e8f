/* SPDX-License-Identifier: MIT */
/* A capture as things on a time axis, for the outputs that draw one. */
#ifndef MODEL_TIMELINE_H
#define MODEL_TIMELINE_H

#include "filter.h"
#include "metrics/metrics.h"
#include "span_tree.h"
#include "thread_table.h"

/* What one CPU counted in a sample, or in several that were added up. */
struct reading {
	unsigned int cpu;
	uint64_t start_ns;
	uint64_t end_ns;
	uint64_t time_ns;	/* that its samples cover */
	uint64_t absent_ticks;	/* lost or late, so that nothing is known but the mean */
	struct mux_pool events[PMUPIPE_MAX_EVENTS];	/* as in the description */
};

/* The time for which one thread had a CPU without a break. */
struct sched_slice {
	unsigned int cpu;
	uint64_t start_ns;
	uint64_t end_ns;
	const struct thread *thread;
	enum prev_state prev_state;
};

/* For an output that wants each thing that the filter admits. Any of these may be NULL. */
struct observer {
	/* The thread is NULL unless the slice is one's. */
	void (*on_slice)(void *context, const struct slice *slice, const struct thread *thread);
	void (*on_sample)(void *context, const struct sample *sample);
	/* Both or neither. */
	void (*on_reading)(void *context, const struct reading *reading);
	void (*on_sched_slice)(void *context, const struct sched_slice *slice);
	void (*on_span_begin)(void *context, const struct span *span);
	void (*on_span)(void *context, const struct span_run *run);
	void (*on_value)(void *context, const struct counter_value *value);
	/* A sample that counts for a function of that thread. */
	void (*on_call)(void *context, const struct sample *sample, const struct thread *thread);
};

/* Makes readings and sched slices. Starts as all zero but for the first three. */
struct timeline {
	const struct description *description;
	const struct observer *observer;
	void *context;
	struct cpu_timeline *by_cpu[PMUPIPE_MAX_CPUS];
};

void timeline_add_slice(struct timeline *timeline, const struct slice *slice,
			const struct thread *thread, bool is_wanted);
void timeline_add_gap(struct timeline *timeline, const struct gap *gap);
void timeline_add_sample(struct timeline *timeline, const struct sample *sample);
/* After the last record. It frees the rest. */
void timeline_finish(struct timeline *timeline);

/* The tracks of a CPU are the rates of so many events, and then the metrics. */
static inline size_t nr_event_tracks(const struct description *description)
{
	return MIN(description->nr_events, PMUPIPE_MAX_EVENTS);
}

/* Yields the first @nr tracks. Rates are per second of counting. */
void reading_evaluate(const struct reading *reading, const struct description *description,
		      const struct metrics *metrics, struct metric_value *values, size_t nr);
const char *prev_state_name(enum prev_state state);

#endif
