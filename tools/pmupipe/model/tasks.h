/* SPDX-License-Identifier: MIT */
/* The processes and threads of a capture: their names and their family, across reused ids. */
#ifndef MODEL_TASKS_H
#define MODEL_TASKS_H

#include "usage.h"

struct task_id {
	uint64_t birth_ns;	/* 0 if the file has lost it */
	uint32_t id;
};

struct process {
	struct task_id key;	/* first, for the tree */
	struct task_id parent;	/* all zero if it is not known */
	uint64_t parent_at_ns;
	struct thread *named_by;	/* its main thread, or else any */
	bool in_target;
	struct work work;
	struct thread **threads;	/* those that ran, the busiest first */
	size_t nr_threads;
};

/* A thread's last switch, for whoever follows it from CPU to CPU. */
struct absence {
	uint64_t since_ns;
	uint32_t migrations;
	uint16_t cpu;
	uint16_t departure;	/* PMUPIPE_DEPARTURE_NONE while it runs */
};

struct thread {
	struct task_id key;	/* first, for the tree */
	struct process *process;
	char comm[PMUPIPE_COMM_BYTES];	/* its last name: any bytes, or empty */
	uint64_t named_at_ns;
	uint32_t fewest_migrations;
	uint32_t most_migrations;
	struct work work;
	struct absence absence;
};

#define NR_RECENT_ALIASES	1024

/* Starts as all zero. Its memory grows with the number of threads, and with nothing else. */
struct tasks {
	struct process **processes;
	size_t nr_processes;
	struct thread **threads;
	size_t nr_threads;
	void *process_tree;
	void *thread_tree;
	void *aliases;
	struct alias *recent[NR_RECENT_ALIASES];	/* by a hash, since every run needs one */
};

void tasks_add(struct tasks *tasks, const struct item *item);
/* The thread of a RUN_THREAD, given the items up to its end. */
struct thread *tasks_thread_of(struct tasks *tasks, const struct run *run);
/* Marks the oldest process with this id, and all that descend from it. */
void tasks_mark_target(struct tasks *tasks, uint32_t pid);
/* Leaves the work of each to the caller. */
void tasks_free(struct tasks *tasks);

#endif
