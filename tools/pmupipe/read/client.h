/* SPDX-License-Identifier: MIT */
/* What is known of a program that sent packets. */
#ifndef READ_CLIENT_H
#define READ_CLIENT_H

#include "counters.h"
#include "span_rings.h"
#include "timeline_graph.h"

struct client {
	uint64_t number;
	struct pmupipe_chunk_peer peer;
	char *process;		/* these two are NULL without its metadata */
	char *software;
	uint64_t drops;		/* packets that it says it could not send */
	uint64_t missing_bytes;	/* of its stream, from the file */
	/* Of its spans and layers, whatever the filter. */
	uint64_t recorded;
	uint64_t overflowed;	/* a part of @recorded */
	uint64_t unfinished;
	bool has_timeline;
	struct client_counters counters;
	struct timeline_graph graph;
	struct span_rings rings;
};

static inline uint64_t client_drops(const struct client *client)
{
	return client->drops + client->rings.drops + client->rings.orphans;
}

#endif
