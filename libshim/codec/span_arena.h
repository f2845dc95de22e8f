/* SPDX-License-Identifier: MIT */
/*
 * The memory in which a client's threads leave their spans: a header, then a
 * ring for each thread. Its sealed memfd comes with the client's metadata, so
 * the recorder can still read it after the client has crashed.
 */
#ifndef PMUPIPE_CODEC_SPAN_ARENA_H
#define PMUPIPE_CODEC_SPAN_ARENA_H

#include <sys/param.h>

#include "bytes.h"

#define PMUPIPE_ARENA_VERSION		1
#define PMUPIPE_ARENA_RINGS		4096	/* at most: the size of the file says */
#define PMUPIPE_ARENA_RING_BYTES	(UINT64_C(2) << 20)
/* The header takes the room of one ring. Only what is touched takes memory. */
#define PMUPIPE_ARENA_BYTES(nr_rings)	(((nr_rings) + 1) * PMUPIPE_ARENA_RING_BYTES)
#define PMUPIPE_CACHE_LINE		64

/* Positions count bytes, and never wrap. Each is stored with release, and loaded with acquire. */
struct pmupipe_arena_ring {
	_Alignas(PMUPIPE_CACHE_LINE) uint64_t head;	/* at the end of a packet */
	_Alignas(PMUPIPE_CACHE_LINE) uint64_t tail;
};

struct pmupipe_arena_header {
	uint32_t version;
	uint32_t nr_rings;	/* that have ever been used */
	uint64_t drops;		/* spans that were not written */
	struct pmupipe_arena_ring rings[PMUPIPE_ARENA_RINGS];
};

static inline void *pmupipe_arena_data(struct pmupipe_arena_header *header, unsigned int ring)
{
	return (uint8_t *)header + (ring + 1) * PMUPIPE_ARENA_RING_BYTES;
}

/* @length is at most the ring's. */
static inline void pmupipe_arena_copy(struct pmupipe_arena_header *header, unsigned int ring,
				      uint64_t position, void *to, size_t length)
{
	const uint8_t *data = pmupipe_arena_data(header, ring);
	size_t at = position % PMUPIPE_ARENA_RING_BYTES;
	size_t first = MIN(length, PMUPIPE_ARENA_RING_BYTES - at);

	memcpy(to, data + at, first);
	memcpy((uint8_t *)to + first, data, length - first);
}

#endif
