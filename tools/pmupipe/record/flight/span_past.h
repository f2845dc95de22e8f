/* SPDX-License-Identifier: MIT */
/* What a client's spans that are still kept need of those that are not. */
#ifndef RECORD_FLIGHT_SPAN_PAST_H
#define RECORD_FLIGHT_SPAN_PAST_H

#include "util/buffer.h"
#include "util/map.h"
#include "window.h"

/* Starts as all zero. The bodies are those of PMUPIPE_PKT_SPANS. */
struct span_past {
	struct map rings;
	size_t announcement_bytes;
	uint64_t drops;
	struct map detached;		/* by span_key(): those that were open, or ended early */
};

void span_past_add(struct span_past *past, struct pmupipe_reader body);
/* Adds packets that announce the threads and their paths again, and what is still open. */
void span_past_announce(struct span_past *past, struct buffer *out);
/* After that, in order: adds a packet with those of a body's spans that reach into @window. */
void span_past_select(struct span_past *past, struct buffer *out, struct pmupipe_reader body,
		      struct window window);
void span_past_free(struct span_past *past);

#endif
