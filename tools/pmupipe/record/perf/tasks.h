/* SPDX-License-Identifier: MIT */
/* The threads that perf's records name: from their forks, or else from /proc. */
#ifndef RECORD_PERF_TASKS_H
#define RECORD_PERF_TASKS_H

#include "pmupipe_packet.h"
#include "records.h"
#include "util/map.h"

/* What has been given to one thread on one CPU, or to a whole CPU. */
struct account {
	uint64_t version;	/* of the thread, when that CPU's ring last described it */
	uint64_t batch;		/* that the next two are of */
	uint32_t last_open;	/* its latest slice that has no counts yet, from 1 */
	uint64_t open_ns;	/* of all those */
	int64_t unsampled_ns;	/* its time, less a period for each tick */
	uint64_t given[];	/* by column */
};

struct perf_task {
	struct pmupipe_pkt_task description;
	uint64_t version;	/* from 1, and higher after each change of that */
	uint64_t exit_ns;	/* or 0 */
	unsigned int nr_running;	/* CPUs that take it for theirs */
	struct perf_task *earlier;	/* that had its id */
	struct account *accounts[];	/* by CPU, or NULL */
};

/* Starts as all zero but for the first. */
struct tasks {
	unsigned int nr_cpus;
	struct map by_tid;
	uint32_t *exited;
	size_t nr_exited;
};

/* Takes any record. Those of all CPUs must come in the order of their times. */
void tasks_apply(struct tasks *tasks, const struct perf_event_header *record);
/* The one that had those ids at that time. */
struct perf_task *tasks_get(struct tasks *tasks, struct sample_id id);
void tasks_for_each(struct tasks *tasks, void (*visit)(struct perf_task *task, void *context),
		    void *context);
/* No record that is still to come is older than @before_ns. */
void tasks_forget_exited(struct tasks *tasks, uint64_t before_ns);
void tasks_free(struct tasks *tasks);

#endif
