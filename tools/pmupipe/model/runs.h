/* SPDX-License-Identifier: MIT */
/* Cuts what each CPU counted at every sample and every task switch, and says whose it is. */
#ifndef MODEL_RUNS_H
#define MODEL_RUNS_H

#include "read/capture.h"

enum run_owner {
	RUN_UNATTRIBUTED,	/* switches were lost, or not recorded */
	RUN_IDLE,
	RUN_FOREIGN,		/* a task outside the recorder's PID namespace */
	RUN_THREAD,
};

struct run_event {
	uint64_t count;
	bool counted;	/* throughout the run. If not, @count is 0 or only a part */
	uint64_t counted_ns;
	uint64_t waiting_ns;	/* for its turn */
};

/*
 * Exact, and valid during the callback. The runs of a CPU come in order, and add
 * up to its samples; those of different CPUs come in no order.
 */
struct run {
	unsigned int cpu;
	uint64_t start_ns;
	uint64_t end_ns;
	unsigned int more_samples;	/* of the item that ended it */
	enum run_owner owner;
	uint32_t pid;		/* these three are 0 unless it is RUN_THREAD */
	uint32_t tid;
	uint32_t migrations;	/* in the thread's life so far */
	bool switched_in;	/* the owner did not have the previous run */
	enum pmupipe_departure departure;	/* if so, why that one's owner left */
	bool in_turns;		/* the events of its CPU take turns */
	struct run_event *events;	/* as in the description */
};

typedef void run_handler(void *context, const struct run *run);

struct runs {
	const struct description *description;
	run_handler *handle;
	void *context;
	struct cpu_runs **by_cpu;
	struct run_event *events;
	bool has_switches;	/* so far */
	bool has_turns;		/* so far */
	uint64_t lost_records;
};

void runs_init(struct runs *runs, const struct description *description, run_handler *handle,
	       void *context);
void runs_free(struct runs *runs);
/* Takes every item of the capture. Calls the handler for the run that @item ends, if any. */
void runs_add(struct runs *runs, const struct item *item);

#endif
