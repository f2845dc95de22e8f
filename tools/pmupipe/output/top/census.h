/* SPDX-License-Identifier: MIT */
/* The threads that are alive. Unlike analysis/tasks.h, it forgets those that have ended. */
#ifndef OUTPUT_TOP_CENSUS_H
#define OUTPUT_TOP_CENSUS_H

#include "model/usage.h"

enum kinship { KINSHIP_UNKNOWN, KINSHIP_TARGET, KINSHIP_STRANGER };

struct live_thread {
	uint64_t tid;		/* first, for the tree */
	uint32_t pid;
	uint32_t parent_pid;	/* the first one seen, or 0 */
	uint64_t birth_ns;
	uint64_t named_at_ns;
	char comm[PMUPIPE_COMM_BYTES];
	enum kinship kinship;
	bool is_replaced;	/* a younger thread has its id */
	unsigned int nr_idle_intervals;
	struct work work;	/* in this interval */
	struct live_thread *next;
};

struct census {
	const struct description *description;
	uint32_t target_pid;	/* 0 for none */
	void *by_tid;
	struct live_thread *first;
};

void census_add(struct census *census, const struct item *item);
/* For a RUN_THREAD. */
void census_add_run(struct census *census, const struct run *run);
/* Whether it belongs to the target or a descendant. Ask once all rings have been read. */
bool census_in_target(struct census *census, struct live_thread *thread);
/* Clears the work of all. */
void census_end_interval(struct census *census);
void census_free(struct census *census);

#endif
