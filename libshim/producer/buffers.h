/* SPDX-License-Identifier: MIT */
/*
 * A bounded pool of buffers, and the queue of those that wait to be sent.
 * The caller serialises the calls.
 */
#ifndef PMUPIPE_PRODUCER_BUFFERS_H
#define PMUPIPE_PRODUCER_BUFFERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct pmupipe_buffer {
	struct pmupipe_buffer *next;
	size_t size;
	size_t used;
	size_t nr_packets;
	uint8_t data[];
};

struct pmupipe_buffers {
	size_t buffer_bytes;
	/* Above @buffer_bytes, one packet at a time gets a buffer of its own. */
	size_t largest_bytes;
	unsigned int limit;

	unsigned int in_use;
	bool oversized_in_use;
	struct pmupipe_buffer *spare;
	struct pmupipe_buffer *oldest;
	struct pmupipe_buffer *newest;
	uint64_t nr_committed;
	uint64_t nr_read;
};

/* Hands out an empty buffer of at least @bytes. -EMSGSIZE: never. -ENOBUFS: not now. */
int pmupipe_buffers_reserve(struct pmupipe_buffers *pool, size_t bytes,
			    struct pmupipe_buffer **buffer);
void pmupipe_buffers_commit(struct pmupipe_buffers *pool, struct pmupipe_buffer *buffer);
/* Gives a reserved buffer back unsent. */
void pmupipe_buffers_release(struct pmupipe_buffers *pool, struct pmupipe_buffer *buffer);

/* The oldest committed buffer, or NULL. It stays in the queue until it is marked read. */
static inline struct pmupipe_buffer *pmupipe_buffers_take_readable(struct pmupipe_buffers *pool)
{
	return pool->oldest;
}

void pmupipe_buffers_mark_read(struct pmupipe_buffers *pool);
/* Frees all but reserved buffers, and returns how many packets were not read. */
size_t pmupipe_buffers_clear(struct pmupipe_buffers *pool);

#endif
