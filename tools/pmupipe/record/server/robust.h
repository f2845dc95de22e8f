/* SPDX-License-Identifier: MIT */
/*
 * Maps arenas' headers so that their state is on the main thread's list of robust futexes.
 * If we are killed, the kernel then tells the clients. The C library's robust mutexes would
 * not do: they keep the list's pointers in the shared memory, where a client could aim them.
 */
#ifndef RECORD_SERVER_ROBUST_H
#define RECORD_SERVER_ROBUST_H

#include "codec/span_arena.h"

/* On the main thread. One thread at a time may call the rest. */
void robust_init(void);
/* NULL if it cannot be mapped. */
struct pmupipe_arena_header *robust_map(int fd);
void robust_unmap(struct pmupipe_arena_header *header);
/* False if another recorder has. */
bool robust_claim(struct pmupipe_arena_header *header);
void robust_leave(struct pmupipe_arena_header *header);

#endif
