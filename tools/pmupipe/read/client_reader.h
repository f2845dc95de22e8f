/* SPDX-License-Identifier: MIT */
/* Puts clients' packets together again, from a capture's chunks or from a plain stream. */
#ifndef READ_CLIENT_READER_H
#define READ_CLIENT_READER_H

#include "codec/packet.h"
#include "description.h"
#include "util/buffer.h"

/* A packet's chunks are adjacent in the file, so one buffer serves all clients. */
struct client_reader {
	void *positions;	/* by client: where its next chunk should start */
	struct buffer pending;
	size_t taken;		/* of @pending */
	uint32_t client;
	bool big_endian;
	bool after_hole;
};

void client_reader_reset(struct client_reader *reader);
/* Takes the chunk that @chunks has just loaded. */
void client_reader_add_chunk(struct client_reader *reader, struct chunk_reader *chunks,
			     const struct description *description);
/* A peer chunk says how far the client's stream has come, which shows a missing end. */
void client_reader_add_peer(struct client_reader *reader, struct chunk_reader *chunks);
uint64_t client_reader_missing_bytes(const struct client_reader *reader, uint32_t client);
/* Takes more of a file that has no chunks. False at its end. */
bool client_reader_add_plain(struct client_reader *reader, struct chunk_reader *file,
			     const struct description *description);
bool client_reader_next(struct client_reader *reader, struct pmupipe_packet *packet);

static inline size_t client_reader_unread(const struct client_reader *reader)
{
	return reader->pending.used - reader->taken;
}

#endif
