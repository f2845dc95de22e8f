/* SPDX-License-Identifier: MIT */
/* Sealed chunks on their way from the server's thread, which must never wait, to the file. */
#ifndef RECORD_SERVER_SPOOL_H
#define RECORD_SERVER_SPOOL_H

#include <pmupipe.h>
#include <pthread.h>

#include "codec/chunk.h"
#include "util/buffer.h"

struct spool {
	pthread_mutex_t lock;	/* guards @filling */
	struct buffer filling;
	struct buffer writing;	/* the writer's alone */
	uint64_t dropped_bytes;	/* the server's alone */
	int ready_fd;		/* readable when there is a lot to write */
};

void spool_init(struct spool *spool);
void spool_free(struct spool *spool);
/* False if the file has fallen too far behind. What @cannot_wait may go twice as far. */
bool spool_has_room(struct spool *spool, bool cannot_wait);
void spool_add(struct spool *spool, struct pmupipe_chunk_header header, const void *payload);
void spool_add_peer(struct spool *spool, uint32_t client, uint64_t position,
		    const struct pmupipe_chunk_peer *peer);
/* Whole packets, which are at @position in the client's stream. */
void spool_add_packets(struct spool *spool, uint32_t client, uint64_t position,
		       const uint8_t *packets, size_t bytes);
int spool_write(struct spool *spool, struct pmupipe_stream *stream);

#endif
