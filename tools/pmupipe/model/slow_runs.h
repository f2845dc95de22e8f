/* SPDX-License-Identifier: MIT */
/* How the longest run of each span differs from its ordinary ones. */
#ifndef MODEL_SLOW_RUNS_H
#define MODEL_SLOW_RUNS_H

#include "span_tree.h"
#include "thread_table.h"

/* Of a run's thread, at its start. */
struct run_mark {
	const struct thread *thread;	/* NULL if its states are not known */
	uint64_t states_ns[NR_STATES];
	uint64_t nr_logged;
};

/* Starts as all zero. */
struct slow_runs {
	int instructions;		/* the event, or NO_EVENT */
	struct span_runs *by_path;
	size_t nr_paths;
	struct map functions;		/* by span and function */
};

enum slow_cause { SLOW_UNKNOWN, SLOW_WORK, SLOW_RATE, SLOW_WAIT };

struct run_figures {
	double cpu_ns;		/* all of its time, if the waits are not known */
	double wait_ns;		/* NaN if they are not */
	double instructions;	/* or NaN */
	double function_ns;
};

struct slow_run {
	enum slow_cause cause;
	struct run_figures longest;
	struct run_figures ordinary;	/* the mean of those about as long as the median */
	enum thread_state state;	/* in which the longest waited most */
	const struct function *function;	/* that made the difference, or NULL */
};

void slow_runs_init(struct slow_runs *runs, const struct reader *reader);
void slow_runs_free(struct slow_runs *runs);
/* Each sample of a thread that may have spans, and both ends of each run. */
void slow_runs_add_sample(const struct sample *sample, struct thread *thread);
void slow_runs_begin(struct run_mark *mark, struct thread *thread, bool has_ips);
/* Before the tree gets the run. @mark may be NULL. */
void slow_runs_end(struct slow_runs *runs, const struct span_tree *tree, const struct span_run *run,
		   const struct run_mark *mark);
struct slow_run slow_runs_explain(const struct slow_runs *runs, const struct span_node *node);

#endif
