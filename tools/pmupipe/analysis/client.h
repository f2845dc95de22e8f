/* SPDX-License-Identifier: MIT */
/* What is known of a program that sent packets. */
#ifndef ANALYSIS_CLIENT_H
#define ANALYSIS_CLIENT_H

#include "counters.h"
#include "timeline_graph.h"

struct client {
	uint64_t number;
	struct pmupipe_chunk_peer peer;
	char *process;		/* these two are NULL without its metadata */
	char *software;
	uint64_t drops;		/* packets and spans that it says it could not send */
	struct client_counters counters;
	struct timeline_graph graph;
};

#endif
