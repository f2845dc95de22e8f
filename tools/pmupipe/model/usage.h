/* SPDX-License-Identifier: MIT */
/* A sum of slices or samples: what a CPU, a thread, a process or the idle task counted. */
#ifndef MODEL_USAGE_H
#define MODEL_USAGE_H

#include "read/description.h"
#include "read/record.h"
#include "scaled_count.h"

struct event_total {
	uint64_t count;
	uint64_t counted_ns;
	bool counted;		/* false is not the same as a count of zero */
	struct mux_pool pool;	/* the part of these from CPUs whose events were multiplexed */
};

/* Free it with free(). */
struct usage {
	uint64_t time_ns;
	uint64_t switches;	/* times that it got a CPU */
	size_t nr_events;
	struct event_total events[];	/* as in the description */
};

struct usage *usage_new(const struct description *description);
void usage_add_counts(struct usage *usage, const struct event_count *events, uint64_t time_ns,
		      bool is_multiplexed);
void usage_add(struct usage *usage, const struct usage *more);
/* For the usage on one core type. */
struct scaled_count usage_count(const struct usage *usage, size_t event);

/* The usage of a thread, or of several, on each core type. Starts as all zero. */
struct work {
	struct usage *total;		/* NULL until something is added */
	struct usage **by_cores;	/* as in the description; NULL with one core type */
	uint64_t migrations;
};

/* Creates the total if there is none. */
struct usage *work_total(const struct description *description, struct work *work);
void work_add_slice(const struct description *description, struct work *work,
		    const struct slice *slice);
void work_add(const struct description *description, struct work *work, const struct work *more);
/* Leaves it all zero. */
void work_free(const struct description *description, struct work *work);
/* Each core type is scaled by itself, and those counts are added. */
struct scaled_count work_count(const struct description *description, const struct work *work,
			       size_t event);

/* With perf events, whether threads that share a CPU have only estimates of it. */
static inline bool is_divided_by_time(const struct description *description, size_t event)
{
	uint32_t code = description->events[event].code;

	return description->is_from_perf && (!is_software(code) || is_fault(code));
}

/* The usage on the description's core type @index, or NULL if there was none. */
static inline struct usage *work_on_cores(const struct work *work, size_t index)
{
	return work->by_cores ? work->by_cores[index] : work->total;
}

#endif
