/* SPDX-License-Identifier: MIT */
/* The processes and threads of a capture: their names and their family, across reused ids. */
#ifndef MODEL_THREAD_TABLE_H
#define MODEL_THREAD_TABLE_H

#include "usage.h"
#include "util/map.h"

struct process {
	struct task_id key;
	struct task_id parent;		/* the first one seen; all zero if it is not known */
	struct thread *named_by;	/* its main thread, or else any */
	bool in_target;
	unsigned int nr_wanted_layers;	/* that are open, under --span */
	size_t nr_known_threads;
	struct work work;
	struct thread **threads;	/* those that ran, the busiest first */
	size_t nr_threads;
};

/* When a thread last left a CPU, for whoever follows it to the next. */
struct switch_out {
	uint64_t time_ns;
	uint32_t migrations;
	uint16_t cpu;
	uint16_t prev_state;	/* PREV_STATE_NONE while it runs */
};

/* Users know the first five. */
enum thread_state {
	STATE_RUNNING, STATE_RUNNABLE, STATE_THROTTLED, STATE_BLOCKED, STATE_SLEEPING, STATE_FUTEX,
	NR_STATES, NR_SHOWN_STATES = STATE_FUTEX
};

struct thread_states {
	uint64_t ns[NR_STATES];
	uint64_t until_ns;		/* how far those reach */
	uint64_t last_throttled_ns;	/* of its last time off the CPU */
	uint64_t longest_runnable_ns;	/* at a stretch */
	enum prev_state prev_state;
	/* These five are of its last arrival on a CPU. */
	uint64_t throttled_before_ns;	/* its cgroup there, in all */
	unsigned int cpu;
	uint32_t migrations;
	uint32_t run_delay;
	bool has_run_delay;
	bool has_run;
	bool is_unknown;		/* it may have run unseen */
};

struct thread {
	struct task_id key;
	struct process *process;
	char comm[TASK_COMM_LEN];	/* its last name: any bytes, or empty */
	uint32_t fewest_migrations;
	uint32_t most_migrations;
	struct work work;
	struct switch_out switch_out;
	uint64_t preempted_ns;
	struct thread_states states;
	uint64_t minor_faults;
	uint64_t major_faults;
	uint64_t samples;		/* with a program counter */
	uint64_t kernel_samples;
	struct recent_rates *recent_rates;	/* the call tree's, or NULL */
	struct sample_log *log;		/* NULL unless it has had a span */
	unsigned int nr_wanted_spans;	/* that are open, under --span */
	const struct cgroup *cgroup;	/* its last, or NULL */
	bool has_moved;			/* from another */
	unsigned int nr_idle_intervals;	/* of a live source */
};

/* Starts as all zero. Its memory grows with the number of threads, and with nothing else. */
struct thread_table {
	struct process **processes;
	size_t nr_processes;
	struct thread **threads;
	size_t nr_threads;
	struct map processes_by_key;
	struct map threads_by_key;
	struct map latest_by_tid;
	struct thread *running[PMUPIPE_MAX_CPUS];	/* or NULL */
};

struct thread *thread_table_add(struct thread_table *table, const struct task *task);
/* The latest with that id, or NULL. */
struct thread *thread_table_find(const struct thread_table *table, uint32_t pid, uint64_t tid);
/* NULL unless a thread has that slice. */
struct thread *thread_table_owner(struct thread_table *table, const struct slice *slice);
/* Marks the oldest process with this id, and all that descend from it. */
void thread_table_mark_target(struct thread_table *table, uint32_t pid);
/* Clears the work of all. For a live source, @forgets the threads that have ended. */
void thread_table_clear(struct thread_table *table, const struct description *description,
			bool forgets);
/* Once it has been cleared. Leaves it empty. */
void thread_table_free(struct thread_table *table);

static inline const char *thread_name(const struct thread *thread)
{
	return thread && *thread->comm ? thread->comm : "?";
}

#endif
