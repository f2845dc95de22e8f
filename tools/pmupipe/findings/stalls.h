/* SPDX-License-Identifier: MIT */
/* The times when a thread made little or no progress, sorted by thread and cause. */
#ifndef FINDINGS_STALLS_H
#define FINDINGS_STALLS_H

#include "analysis/histogram.h"
#include "analysis/tasks.h"

/* Anything shorter is the ordinary life of a kernel. */
#define MIN_STALL_NS	50000

enum stall_cause { STALL_PREEMPTED, STALL_LOCK, STALL_BLOCKED, STALL_LATE_TICK, STALL_SLOW };

struct stall {
	const struct thread *thread;
	const struct thread *other;	/* ran longest on its CPU meanwhile; or NULL */
	enum stall_cause cause;
	unsigned int cpu;
	uint64_t start_ns;
	uint64_t length_ns;
};

/* Those of one thread and cause and, for a preemption, of one rival. */
struct stall_group {
	struct stall longest;
	struct histogram lengths;
	uint64_t total_ns;
	struct stall *kept;	/* the first few that were met, in no order */
	size_t nr_kept;
};

/* Starts as all zero. */
struct stalls {
	struct stall_group **groups;
	size_t nr_groups;
	void *tree;
	size_t nr_kept;
};

void stalls_add(struct stalls *stalls, struct stall stall);
void stalls_free(struct stalls *stalls);

struct recurrence {
	uint64_t period_ns;	/* 0 if there is none */
	uint64_t least_ns;	/* shorter stalls of the group are no part of it */
	const struct stall *first;
};

/* Sorts the stalls that were kept. */
struct recurrence find_recurrence(struct stall_group *group);

#endif
