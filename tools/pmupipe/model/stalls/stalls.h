/* SPDX-License-Identifier: MIT */
/* The times when a thread made little or no progress, sorted by thread and cause. */
#ifndef MODEL_STALLS_STALLS_H
#define MODEL_STALLS_STALLS_H

#include "model/thread_table.h"

/* Anything shorter is the ordinary life of a kernel. */
#define MIN_STALL_NS	50000

/* Lengths are told apart in four steps to the octave, up to a few seconds. */
#define NR_STALL_LEVELS	64

enum stall_cause {
	STALL_PREEMPTED, STALL_LOCK, STALL_BLOCKED, STALL_LATE_TICK, STALL_SLOW, STALL_THROTTLED,
};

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
	uint64_t count;
	uint32_t by_level[NR_STALL_LEVELS];
	uint64_t total_ns;
	struct stall *kept;	/* the first few, in time order */
	size_t nr_kept;
};

struct stalls {
	struct map groups;
	size_t nr_kept;
	int instructions;	/* the event that tells a thread's pace, or NO_EVENT */
	struct cpu_pace *paces[PMUPIPE_MAX_CPUS];
	struct cpu_history *histories[PMUPIPE_MAX_CPUS];
};

static inline unsigned int stall_level(uint64_t length_ns)
{
	uint64_t steps = length_ns / (MIN_STALL_NS / 4);
	unsigned int octave = 61 - __builtin_clzll(steps | 4);

	return octave < NR_STALL_LEVELS / 4 ? 4 * octave + (steps >> octave & 3) :
					      NR_STALL_LEVELS - 1;
}

/* For one that is all zero. */
void stalls_init(struct stalls *stalls, const struct description *description);
void stalls_add(struct stalls *stalls, const struct stall *stall);
void stalls_free(struct stalls *stalls);

/* These find them. @thread is NULL unless the slice is one's. */
void off_cpu_add_slice(struct stalls *stalls, const struct slice *slice, struct thread *thread);
void on_cpu_add_slice(struct stalls *stalls, const struct slice *slice,
		      const struct thread *thread);
void on_cpu_add_gap(struct stalls *stalls, const struct gap *gap);
void on_cpu_add_sample(struct stalls *stalls, const struct sample *sample, bool is_admitted);

struct recurrence {
	uint64_t period_ns;	/* 0 if there is none */
	uint64_t count;		/* shorter stalls of the group are no part of it */
	uint64_t median_ns;
	const struct stall *first;
};

struct recurrence find_recurrence(const struct stall_group *group);

#endif
