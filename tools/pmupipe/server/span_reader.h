/* SPDX-License-Identifier: MIT */
/* The recorder's side of a client's memory for spans. It trusts nothing that it finds there. */
#ifndef SERVER_SPAN_READER_H
#define SERVER_SPAN_READER_H

#include "codec/span_arena.h"
#include "util/buffer.h"

struct span_reader {
	struct pmupipe_arena_header *header;	/* NULL if the client has no such memory */
	int fd;
	unsigned int max_rings;
	uint64_t *tails;			/* of the rings seen so far */
	size_t nr_rings;
	uint64_t drops;
};

/* Takes over @fd. False if it is not what libpmupipe makes. */
bool span_reader_open(struct span_reader *reader, int fd);
void span_reader_close(struct span_reader *reader);
/* Notices the rings that have come into use, and returns how many there are. */
size_t span_reader_nr_rings(struct span_reader *reader);
/* Fills @packet with what is new in a ring, if anything. False if the ring makes no sense. */
bool span_reader_take(struct span_reader *reader, unsigned int ring, struct buffer *packet);

#endif
