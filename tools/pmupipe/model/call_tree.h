/* SPDX-License-Identifier: MIT */
/* The samples of each thread, by their stacks. Without stacks, the tree has one level. */
#ifndef MODEL_CALL_TREE_H
#define MODEL_CALL_TREE_H

#include "thread_table.h"

/* The first two are its key. */
struct call {
	const void *above;		/* its caller, or else its thread */
	const struct function *function;	/* NULL for the samples that a filter leaves out */
	const struct call *caller;	/* or NULL */
	struct thread *thread;
	uint64_t samples;		/* that found it running, and not a callee */
	uint64_t nr_intervals;		/* between two samples that both did */
	struct usage *intervals;	/* what those counted, or NULL */
	double weights[];		/* of the samples: by event, and then that of time */
};

/* Starts as all zero but for the first. */
struct call_tree {
	const struct description *description;
	struct map calls;
	struct call *last[PMUPIPE_MAX_CPUS];
};

/* For a sample that has a function. */
void call_tree_add(struct call_tree *tree, const struct sample *sample, struct thread *thread,
		   bool is_admitted);
/* Leaves it empty. */
void call_tree_clear(struct call_tree *tree);

#endif
