/* SPDX-License-Identifier: MIT */
/* Gives the spans of a client in another pid or time namespace our ids and our times. */
#ifndef RECORD_SERVER_NAMESPACES_H
#define RECORD_SERVER_NAMESPACES_H

#include "codec/rendezvous.h"
#include "util/buffer.h"
#include "util/map.h"

/* Added to the id of a thread that left before it could be looked up. No real id is so high. */
#define UNKNOWN_TID	1000000000

/* All zero for a client in our own. */
struct namespaces {
	uint64_t to_our_ns;	/* modulo 2^64 */
	pid_t pid;		/* as we see it; 0 if its ids are ours */
	uint32_t own_pid;
	bool shares_proc;	/* its threads can tell us their ids themselves */
	struct map threads;
	unsigned int nr_remembered;
};

void namespaces_init(struct namespaces *namespaces, const struct pmupipe_request *request,
		     pid_t pid);
/* Its threads must be looked up while they live. */
bool namespaces_need_haste(const struct namespaces *namespaces);
/* Changes a packet of spans in place. Its open spans were seen by our clock. */
void namespaces_translate(struct namespaces *namespaces, struct buffer *packet);
void namespaces_free(struct namespaces *namespaces);

#endif
