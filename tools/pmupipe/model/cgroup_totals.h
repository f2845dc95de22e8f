/* SPDX-License-Identifier: MIT */
/* What the threads of each cgroup counted. Those within it have totals of their own. */
#ifndef MODEL_CGROUP_TOTALS_H
#define MODEL_CGROUP_TOTALS_H

#include "thread_table.h"

struct cgroup_total {
	uint64_t key;
	const char *path;
	struct work work;
	uint64_t throttled_ns;	/* of its threads, added up */
};

/* Starts as all zero but for the first. */
struct cgroup_totals {
	const struct description *description;
	struct map by_cgroup;
	struct cgroup_total **all;	/* once finished: those that ran, the busiest first */
	size_t nr;
};

/* Whenever a task record says where a thread is. */
void cgroup_totals_place(struct cgroup_totals *totals, struct thread *thread,
			 const struct cgroup *cgroup);
/* For each slice that goes to the thread's own totals. */
void cgroup_totals_add_moved(struct cgroup_totals *totals, const struct thread *thread,
			     const struct slice *slice);
void cgroup_totals_finish(struct cgroup_totals *totals, const struct thread_table *table);
void cgroup_totals_free(struct cgroup_totals *totals);
/* True of @outer itself, too. */
bool cgroup_is_within(const struct cgroup *cgroup, const char *outer);

#endif
