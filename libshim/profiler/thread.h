/* SPDX-License-Identifier: MIT */
/* What is kept for each thread, from its first wanted span until another finds that it has died. */
#ifndef PMUPIPE_PROFILER_THREAD_H
#define PMUPIPE_PROFILER_THREAD_H

#include <pthread.h>

#include "arena.h"
#include "overhead.h"
#include "paths.h"
#include "span_clock.h"
#include "thread_counters.h"

#define PMUPIPE_PATH_CACHE_BITS	12
/* A token begins with its thread's place in the process, from 1. */
#define PMUPIPE_TOKEN_PLACE_SHIFT	50
/* That of a frame whose span another thread has ended. */
#define PMUPIPE_TOKEN_ENDED	UINT64_MAX

/* A frame's flags are those of its run, and these. */
#define PMUPIPE_FRAME_UNRECORDED	PMUPIPE_SLOT_UNRECORDED
#define PMUPIPE_FRAME_UNANNOUNCED	(1U << 30)
#define PMUPIPE_FRAME_HAS_EVENT		(1U << 29)
/* Comes with the run's flag, so that one test finds all that the fast path cannot end. */
#define PMUPIPE_FRAME_LINKED		(1U << 28)

/* An open span. */
struct pmupipe_frame {
	const struct pmupipe_path *path;
	struct pmupipe_arena_slot *slot;
	/*
	 * The stack pointer of the macro's caller, and where that goes on. A span without
	 * a scope has the stack pointer of the frame below, and no address.
	 */
	uintptr_t stack;
	uintptr_t return_address;
	union {
		struct {
			uint32_t path_id;
			uint32_t flags;
		};
		uint64_t path_and_flags;
	};
	uint64_t start_ns;
	uint64_t nested_ns;	/* atomic, like the next */
	uint64_t token;		/* 0 above the top */
	uint64_t link;		/* these two only with their flags */
	struct pmupipe_kept_event *event;
	struct pmupipe_reading start;
};

/* How spans reach a profiler, which a program that has none does not link. */
struct pmupipe_event_ops {
	/* NULL if the profiler cannot keep it. */
	struct pmupipe_kept_event *(*begin)(const struct pmupipe_thread *thread,
					    const struct pmupipe_path *path, uint64_t guid);
	void (*end)(const struct pmupipe_thread *thread, struct pmupipe_kept_event *event,
		    struct pmupipe_span_run *run);
	void (*abandon)(struct pmupipe_kept_event *event);
};

struct pmupipe_thread {
	/* The first frame stands for the root, so that there always is a top. */
	struct pmupipe_frame *frames, *top;
	uint64_t last_token;

	/*
	 * The kernel zeroes the rest in a forked child, which has neither the ring nor the
	 * counters. Zero shuts each fast path.
	 */
	struct pmupipe_frame *last;	/* atomic: that the fast path may use, or NULL */
	const uint64_t *state;		/* of its arena, */
	uint64_t joined_state;		/* and what that was when it last looked */
	uint8_t *cursor, *limit;	/* between them is room in the ring, and no wrap */
	uint64_t *head;
	uint64_t cursor_to_head;
	struct pmupipe_span_clock clock;
	uint8_t *ring;			/* NULL if there was none to be had */
	struct pmupipe_arena *arena;
	int ring_number;
	bool is_wanted;			/* its arena is the process's current one */
	bool is_announced;
	bool is_trial;			/* it only measures the overhead */
	bool has_ended_frames;		/* atomic */
	uint32_t own_tid;		/* 0 until it has its place in the process */
	uint32_t proc_tid;		/* if /proc is that of an outer namespace, or else 0 */
	uint64_t setup_serial;
	struct pmupipe_profiler *profiler;
	const struct pmupipe_event_ops *event_ops;
	pthread_mutex_t life;		/* robust, and held until the thread dies */
	struct pmupipe_overhead overhead;
	struct pmupipe_thread_counters counters;
	const struct pmupipe_path *cache[1U << PMUPIPE_PATH_CACHE_BITS];
	uint64_t announced[PMUPIPE_MAX_SPAN_PATHS / 64];	/* a bit for each path */
	/* Not on the stack, which may be a fiber's. */
	uint64_t packet[PMUPIPE_MAX_SPAN_PACKET_BYTES / sizeof(uint64_t)];
	struct pmupipe_arena_slot spare_slots[PMUPIPE_MAX_SPAN_DEPTH + 1];
};

extern __thread struct pmupipe_thread *pmupipe_self __attribute__((tls_model("initial-exec")));

/*
 * In a slow path, without the lock. Returns the calling thread, up to date,
 * if anybody wants its spans. Otherwise the span, if it @has_span, is counted as dropped.
 */
struct pmupipe_thread *pmupipe_thread_prepare(bool has_span);
/* With the lock: the calling thread's, made if need be. NULL if there is no room. */
struct pmupipe_thread *pmupipe_thread_get(void);
/* With the lock: frees the dead ones and the caller's. False if any is left. */
bool pmupipe_threads_release(void);

/* One that has no place in the process. */
struct pmupipe_thread *pmupipe_thread_map(void);
void pmupipe_thread_unmap(struct pmupipe_thread *thread);
void pmupipe_thread_wipe(struct pmupipe_thread *thread);
/* Opens the fast path, if all is in order. */
void pmupipe_thread_arm(struct pmupipe_thread *thread);
/* Without the lock, since a profiler calls the program: closes the events above @kept. */
void pmupipe_abandon_events(struct pmupipe_thread *thread, const struct pmupipe_frame *kept);

static inline void pmupipe_thread_disarm(struct pmupipe_thread *thread)
{
	__atomic_store_n(&thread->last, NULL, __ATOMIC_SEQ_CST);
}

/* Other threads may call it, with the lock. @span is not 0. */
static inline struct pmupipe_frame *pmupipe_find_frame(const struct pmupipe_thread *thread,
						       uint64_t span)
{
	struct pmupipe_frame *frame = thread->frames + 1;
	uint64_t token;

	while ((token = READ_ONCE(frame->token)) && token != span)
		frame++;
	return token && token != PMUPIPE_TOKEN_ENDED ? frame : NULL;
}

static inline struct pmupipe_kept_event *pmupipe_frame_event(const struct pmupipe_frame *frame)
{
	return frame->flags & PMUPIPE_FRAME_HAS_EVENT ? frame->event : NULL;
}

#endif
