/* SPDX-License-Identifier: MIT */
/* What the clients of a capture did: their counters, and the runs of their spans and layers. */
#ifndef MODEL_SPANS_H
#define MODEL_SPANS_H

#include "filter.h"
#include "interpolation.h"
#include "losses.h"
#include "read/capture.h"
#include "read/client.h"

/*
 * For a reader who wants each one and not only the sums. Times are of the raw clock.
 * Unfinished runs come last, from activity_finish().
 */
struct activity_observer {
	void (*on_run)(void *context, const struct client *client, const struct span_run *run);
	void (*on_value)(void *context, const struct client *client, uint64_t timestamp_ns,
			 const struct counter_core *core);
	void *context;
};

struct unfinished_span {
	const struct client *client;
	const struct span_node *node;
	uint64_t thread;
	uint64_t start_ns;	/* raw */
	uint64_t open_ns;	/* at least */
	bool on_timeline;
};

struct activity {
	struct capture *capture;
	const struct filter *filter;	/* or NULL */
	struct activity_observer observer;
	struct client **clients;	/* in order of appearance */
	size_t nr_clients;
	void *by_number;
	struct span_tree spans;
	struct unfinished_span *unfinished;	/* the longest first */
	size_t nr_unfinished;
	bool is_finished;
	struct process_series processes;
	double *estimates;		/* of the current run, by event */
	struct turn_pool *pools;	/* the same, and by pool; NULL unless multiplexed */
	struct pmupipe_chunk_clock clock;	/* the latest */
};

/* Reads through the capture first, and rewinds it. */
void activity_init(struct activity *activity, struct capture *capture);
void activity_add(struct activity *activity, const struct item *item);
/* After the last item. */
void activity_finish(struct activity *activity);
struct losses activity_losses(const struct activity *activity);
void activity_free(struct activity *activity);

#endif
