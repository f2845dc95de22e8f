/* SPDX-License-Identifier: MIT */
/* The recorder's side of a client's memory for spans. It trusts nothing that it finds there. */
#ifndef RECORD_SERVER_SPAN_READER_H
#define RECORD_SERVER_SPAN_READER_H

#include "codec/span_arena.h"
#include "util/buffer.h"

struct span_reader {
	struct pmupipe_arena_header *header;	/* NULL if the client has no such memory */
	int fd;
	bool has_slots;				/* it is not of the first version */
	bool can_watch;
	bool is_claimed;
	bool is_cut;
	unsigned int max_rings;
	struct ring_reader {
		uint64_t tail;
		uint64_t last_head;		/* these two once it is cut */
		struct buffer open_spans;
	} *rings;				/* those seen so far */
	size_t nr_rings;
	uint64_t last_drops;			/* once it is cut */
	uint64_t drops;				/* these two have been passed on */
	uint32_t drop_causes;
};

void close_passed_fd(int fd);
/* Takes over @fd. False if it is not what libpmupipe makes. */
bool span_reader_open(struct span_reader *reader, int fd);
/* False if another recorder was first. */
bool span_reader_claim(struct span_reader *reader, uint64_t id, const char *setup_text);
void span_reader_refuse(struct span_reader *reader);
void span_reader_close(struct span_reader *reader);

/* Whether no process has it mapped any more: after an exit, an exec or a dlclose(). */
bool span_reader_is_deserted(const struct span_reader *reader);
/* Tells the client to stop. What its rings hold now, and what is open, can still be taken. */
void span_reader_cut(struct span_reader *reader, uint32_t seccomp_filters);
/* Notices the rings that have come into use, and returns how many there are. */
size_t span_reader_nr_rings(struct span_reader *reader);
/* Fills @packet with what is new in a ring, if anything. False if the ring makes no sense. */
bool span_reader_take(struct span_reader *reader, unsigned int ring, struct buffer *packet);
/* Fills @packet with the spans that are open on a ring's thread, if any. */
void span_reader_peek(const struct span_reader *reader, unsigned int ring, struct buffer *packet);

#endif
