/* SPDX-License-Identifier: MIT */
/* Reads a capture item by item, in memory that does not grow with its length. */
#ifndef READ_CAPTURE_H
#define READ_CAPTURE_H

#include "client_reader.h"
#include "codec/ring_decoder.h"

enum item_kind {
	ITEM_RING,
	ITEM_CLOCK,
	ITEM_PACKET,	/* from a client */
};

/* Valid until the next. Items are in order within a CPU or a client, but not between them. */
struct item {
	enum item_kind kind;
	struct pmupipe_ring_item ring;
	uint64_t period_ns;	/* of that ring; 0 if unknown */
	unsigned int more_samples;	/* that a sample stands for: see stretch.h */
	bool after_hole;	/* the packets before this one are missing from the file */
	bool excluded;		/* by a filter: it is followed, but adds to no total */
	struct pmupipe_chunk_clock clock;
	uint32_t client;
	struct pmupipe_packet packet;
};

struct ring_source {
	struct pmupipe_ring_decoder decoder;
	uint64_t position;	/* where its next chunk should start */
	uint64_t nr_samples;	/* that stretch_extend() has met */
};

struct capture {
	struct description description;
	struct chunk_reader chunks;
	struct pmupipe_reader unread;	/* of the current chunk */
	struct ring_source **rings;	/* by CPU; NULL where there is nothing yet */
	struct client_reader clients;
	void (*on_progress)(const struct chunk_reader *chunks);	/* or NULL; at each chunk */
	bool is_plain_stream;
	bool ended;
};

/* Takes over @fd, which must be seekable. NULL, with the reason, if it is no capture. */
struct capture *capture_open(int fd, struct pmupipe_error *error);
void capture_close(struct capture *capture);
void capture_rewind(struct capture *capture);
bool capture_next(struct capture *capture, struct item *item);
/* Whether events took turns on any CPU. Reads the capture, and rewinds it. */
bool capture_is_multiplexed(struct capture *capture);

/* Known once every item has been read. */
static inline bool capture_truncated(const struct capture *capture)
{
	return capture->chunks.damaged || !capture->ended;
}

#endif
