// SPDX-License-Identifier: MIT
#include <err.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "spool.h"
#include "stream/stream.h"

#define WAKE_BYTES	(256U << 10)
#define MAX_BYTES	(64U << 20)

void spool_init(struct spool *spool)
{
	*spool = (struct spool) { .ready_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK) };
	pthread_mutex_init(&spool->lock, NULL);
	if (spool->ready_fd < 0)
		err(EXIT_FAILURE, "cannot listen for clients");
}

void spool_free(struct spool *spool)
{
	free(spool->filling.data);
	free(spool->writing.data);
	close(spool->ready_fd);
}

bool spool_has_room(struct spool *spool, bool cannot_wait)
{
	bool has_room;

	pthread_mutex_lock(&spool->lock);
	has_room = spool->filling.used < MAX_BYTES << cannot_wait;
	pthread_mutex_unlock(&spool->lock);
	return has_room;
}

void spool_add(struct spool *spool, struct pmupipe_chunk_header header, const void *payload)
{
	struct buffer *filling = &spool->filling;

	pmupipe_chunk_seal(&header, payload);
	pthread_mutex_lock(&spool->lock);
	if (filling->used < WAKE_BYTES &&
	    filling->used + sizeof(header) + header.length >= WAKE_BYTES)
		eventfd_write(spool->ready_fd, 1);
	buffer_add(filling, &header, sizeof(header));
	buffer_add(filling, payload, header.length);
	pthread_mutex_unlock(&spool->lock);
}

void spool_add_peer(struct spool *spool, uint32_t client, uint64_t position,
		    const struct pmupipe_chunk_peer *peer)
{
	const struct pmupipe_chunk_header header = {
		.type = PMUPIPE_CHUNK_PEER,
		.source = client,
		.length = sizeof(*peer),
		.position = position,
	};

	spool_add(spool, header, peer);
}

void spool_add_packets(struct spool *spool, uint32_t client, uint64_t position,
		       const uint8_t *packets, size_t bytes)
{
	struct pmupipe_chunk_header header = { .type = PMUPIPE_CHUNK_CLIENT, .source = client };

	for (size_t done = 0; done < bytes; done += header.length) {
		header.position = position + done;
		header.length = MIN(bytes - done, PMUPIPE_CHUNK_MAX_BYTES);
		spool_add(spool, header, packets + done);
		header.type = PMUPIPE_CHUNK_CLIENT_MORE;
	}
}

int spool_write(struct spool *spool, struct pmupipe_stream *stream)
{
	struct buffer empty = { spool->writing.data, 0, spool->writing.room };
	eventfd_t count;

	pthread_mutex_lock(&spool->lock);
	if (spool->filling.used >= WAKE_BYTES)
		eventfd_read(spool->ready_fd, &count);
	spool->writing = spool->filling;
	spool->filling = empty;
	pthread_mutex_unlock(&spool->lock);
	return pmupipe_stream_append(stream, spool->writing.data, spool->writing.used);
}
