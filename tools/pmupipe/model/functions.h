/* SPDX-License-Identifier: MIT */
/* Each thread's exact totals, divided among its functions as its samples are. */
#ifndef MODEL_FUNCTIONS_H
#define MODEL_FUNCTIONS_H

#include "call_tree.h"
#include "filter.h"
#include "thread_totals.h"

/* Ratios from fewer intervals would be mostly chance. */
#define MIN_FUNCTION_INTERVALS	20

struct function_share {
	uint64_t samples;
	uint64_t time_ns;
	struct scaled_count *counts;	/* of the sampled events */
};

struct caller {
	const struct function *function;
	uint64_t samples;
	uint64_t time_ns;
};

struct function_total {
	uint64_t key;
	const struct function *function;
	struct function_share self;
	struct function_share total;	/* with its callees */
	uint64_t nr_intervals;		/* that began and ended in it */
	struct usage *intervals;
	struct caller **callers;	/* the costliest first */
	size_t nr_callers;
	const struct call *counted_for;	/* so that recursion counts once */
};

/* Of the threads that a report is about. Starts as all zero. */
struct functions {
	struct map by_function;
	struct map callers;
	struct function_total **all;	/* the hottest first */
	size_t nr;
	uint64_t samples;		/* these two include what --function leaves out */
	uint64_t time_ns;
};

/* For threads whose totals are finished. */
void functions_make(struct functions *functions, const struct call_tree *tree,
		    const struct thread_totals *threads, const struct filter *filter);
/* Leaves it all zero. */
void functions_free(struct functions *functions);

static inline double function_share(const struct functions *functions, uint64_t time_ns)
{
	return functions->time_ns ? (double)time_ns / (double)functions->time_ns : 0;
}

#endif
