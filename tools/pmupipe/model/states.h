/* SPDX-License-Identifier: MIT */
/* Where each thread's time went, from its birth or the capture's start to its exit or the end. */
#ifndef MODEL_STATES_H
#define MODEL_STATES_H

#include "filter.h"
#include "thread_table.h"

/* Starts as all zero but for the first two. */
struct states {
	const struct filter *filter;	/* only its time applies */
	bool has_all_cpus;
	uint64_t start_ns;
	uint64_t end_ns;
	struct thread *running[PMUPIPE_MAX_CPUS];
	uint64_t idle_ns[PMUPIPE_MAX_CPUS];	/* when each was last idle */
	struct map throttlings;		/* the latest of each cgroup on each CPU */
};

/* For every slice, whatever the filter. @thread is NULL unless it is one's. */
void states_add_slice(struct states *states, const struct slice *slice, struct thread *thread);
void states_add_birth(struct thread *thread, uint64_t time_ns);
/* With @has_lost, no thread's states are known. It frees the rest. */
void states_finish(struct states *states, struct thread_table *table, bool has_lost);

/* As users know them: a wait for a futex is sleep. */
uint64_t state_ns(const struct thread *thread, enum thread_state state);
const char *state_name(enum thread_state state);
uint64_t life_ns(const struct thread *thread);
/* The part of its time on a CPU, by its samples. False if it has none. */
bool kernel_ns(const struct thread *thread, uint64_t *time_ns);

#endif
