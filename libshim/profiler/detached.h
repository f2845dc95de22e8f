/* SPDX-License-Identifier: MIT */
/*
 * Spans that leave their thread's stack before they end: those of a coroutine or a
 * fiber, those that longjmp() passes, and those that are ended out of order.
 */
#ifndef PMUPIPE_PROFILER_DETACHED_H
#define PMUPIPE_PROFILER_DETACHED_H

#include "codec/spans.h"
#include "paths.h"

#define PMUPIPE_MAX_DETACHED		65535
#define PMUPIPE_FIRST_DETACHED		256
#define PMUPIPE_DETACHED_BUCKETS	4096

struct pmupipe_frame;
struct pmupipe_thread;

struct pmupipe_detached_span {
	uint64_t token;
	const struct pmupipe_path *path;
	uint64_t arena;				/* the serial of the one that has it, or 0 */
	uint64_t start_ns;
	uint64_t nested_ns;
	uint64_t link;
	uint32_t tid;
	uint16_t flags;				/* of its run */
	uint16_t next;
};

struct pmupipe_detached_packet {
	struct pmupipe_pkt_header header;
	uint32_t path, flags;
	uint64_t start_ns, end_ns, counted, nested_ns, tid, link;
};

/* Of its body, without the link. */
#define PMUPIPE_DETACHED_BYTES \
	(offsetof(struct pmupipe_detached_packet, link) - sizeof(struct pmupipe_pkt_header))

/* A hash table by token. Its entries are numbered from 1. */
struct pmupipe_detached_spans {
	struct pmupipe_detached_span first[PMUPIPE_FIRST_DETACHED];
	struct pmupipe_detached_span *more;
	uint16_t buckets[PMUPIPE_DETACHED_BUCKETS];
	uint16_t nr_used;
	uint16_t free;
	uint16_t last_evicted;
};

/* With the lock: takes the frames above @kept off the stack, and nests them in @parent. */
void pmupipe_detach_frames(struct pmupipe_thread *thread, struct pmupipe_frame *kept,
			   const struct pmupipe_path *parent);

/* The rest is for the calling thread, in a slow path and without the lock. */
void pmupipe_detach_own_frames(struct pmupipe_thread *thread, struct pmupipe_frame *kept,
			       const struct pmupipe_path *parent);
void pmupipe_forget_ended_frames(struct pmupipe_thread *thread);
/* Detaches the spans that cannot enclose one that begins at @stack and @return_address. */
void pmupipe_detach_left_scopes(struct pmupipe_thread *thread, uintptr_t stack,
				uintptr_t return_address);
/* For a span that is not the innermost. Returns 1 if it now is, 0 if it has ended, or -EINVAL. */
int pmupipe_end_out_of_order(uint64_t span, uintptr_t stack);

#endif
