/* SPDX-License-Identifier: MIT */
/* The client's side of the memory for spans. Each connection gets a new one. */
#ifndef PMUPIPE_PROFILER_ARENA_H
#define PMUPIPE_PROFILER_ARENA_H

#include "codec/span_arena.h"
#include "codec/spans.h"

struct pmupipe_arena {
	struct pmupipe_arena_header *header;
	unsigned int nr_rings;

	/* Under the lock in arena.c. */
	unsigned int users;
	bool taken[PMUPIPE_ARENA_RINGS];
	struct pmupipe_span_setup setup;
	int received_fd;
};

/* Atomic. It rises with each new arena or setup, and then threads must join again. */
extern uint64_t pmupipe_arena_epoch;

/*
 * Makes it the current one, and returns it with its descriptor, or NULL.
 * @setup_text may be NULL.
 */
struct pmupipe_arena *pmupipe_arena_create(const char *setup_text, int *fd);
/* Takes over @fd, which may be -1. */
void pmupipe_arena_set_up(struct pmupipe_arena *arena, const char *setup_text, int fd);
/* Gives up what pmupipe_arena_create() returned. */
void pmupipe_arena_retire(struct pmupipe_arena *arena);
/* In the child, which has none of the mappings. */
void pmupipe_arena_forked(void);

/* A thread's place in an arena. All zero for none. */
struct pmupipe_seat {
	struct pmupipe_arena *arena;
	struct pmupipe_arena_ring *ring;	/* NULL if none was left */
	uint8_t *data;
	uint64_t epoch;
	uint64_t limit;		/* up to this position there is room, and no wrap */
};

/* Moves to the current arena, if any. */
void pmupipe_seat_take(struct pmupipe_seat *seat, struct pmupipe_span_setup *setup);
void pmupipe_seat_leave(struct pmupipe_seat *seat);

static inline void pmupipe_seat_count_drop(const struct pmupipe_seat *seat)
{
	if (seat->arena)
		__atomic_fetch_add(&seat->arena->header->drops, 1, __ATOMIC_RELAXED);
}

/* Whole or not at all. @bytes is a multiple of 8. */
bool pmupipe_seat_write(struct pmupipe_seat *seat, const void *packet, size_t bytes);

/* The quick way, for a seat that has written before. NULL unless @bytes are known to be free. */
static inline void *pmupipe_seat_reserve(const struct pmupipe_seat *seat, size_t bytes)
{
	uint64_t head = seat->ring->head;

	return head + bytes <= seat->limit ? seat->data + head % PMUPIPE_ARENA_RING_BYTES : NULL;
}

static inline void pmupipe_seat_commit(const struct pmupipe_seat *seat, size_t bytes)
{
	__atomic_store_n(&seat->ring->head, seat->ring->head + bytes, __ATOMIC_RELEASE);
}

#endif
