/* SPDX-License-Identifier: MIT */
/* Keeps of a client's timeline what later messages may refer to: labels, and what is alive. */
#ifndef RECORD_FLIGHT_TIMELINE_PAST_H
#define RECORD_FLIGHT_TIMELINE_PAST_H

#include "util/buffer.h"
#include "util/map.h"

struct timeline_past {
	unsigned int thread_id_bytes;
	struct map by_guid;			/* in order of arrival */
	size_t bytes;				/* of their messages */
	uint64_t nr_declared;
	struct buffer last_event;		/* which waits for its link */
	uint64_t end_label;
	uint64_t end_class;
	uint64_t child_label;
};

void timeline_past_init(struct timeline_past *past);
void timeline_past_add(struct timeline_past *past, struct pmupipe_reader body);
/* Adds packets with those messages. */
void timeline_past_replay(const struct timeline_past *past, struct buffer *out, bool big_endian);
void timeline_past_free(struct timeline_past *past);

#endif
