/* SPDX-License-Identifier: MIT */
/* Follows one client's timeline, to find the runs of its inferences, layers and spans. */
#ifndef READ_TIMELINE_GRAPH_H
#define READ_TIMELINE_GRAPH_H

#include "codec/chunk.h"
#include "codec/timeline.h"
#include "model/span_tree.h"

/* The trees are by GUID. What has ended is forgotten, so that they stay small. */
struct timeline_graph {
	struct span_tree *spans;
	unsigned int thread_id_bytes;
	void *labels;
	void *entities;
	void *events;		/* that wait to be given to an entity */
	uint64_t latest_ns;	/* of any event */
	struct span_run *unfinished;	/* that have been forgotten */
	size_t nr_unfinished;
};

void timeline_graph_init(struct timeline_graph *graph, struct span_tree *spans);
/* Returns whether @message ended a run, and then fills in @run. */
bool timeline_graph_add(struct timeline_graph *graph, const struct pmupipe_message *message,
			struct span_run *run);
/* Hands over what has begun but not ended, and frees it all. */
void timeline_graph_finish(struct timeline_graph *graph,
			   void (*on_unfinished)(void *, struct span_run *), void *context);

#endif
