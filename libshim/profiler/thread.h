/* SPDX-License-Identifier: MIT */
/* What the profiler keeps for each thread, from its first wanted span to its exit. */
#ifndef PMUPIPE_PROFILER_THREAD_H
#define PMUPIPE_PROFILER_THREAD_H

#include "arena.h"
#include "paths.h"
#include "thread_counters.h"

#define PMUPIPE_PATH_CACHE_BITS	12

/* An open span. */
struct pmupipe_frame {
	uint64_t token;
	const struct pmupipe_path *path;
	uint64_t epoch;				/* of its seat; 0 if nobody listened */
	struct pmupipe_kept_event *event;	/* NULL without a profiler */
	uint64_t flags;				/* these three as in its run */
	uint64_t link;
	uint64_t start_ns;
	struct pmupipe_reading start;
};

struct pmupipe_thread {
	/* The first frame stands for the root, so that there always is a top. */
	struct pmupipe_frame *frames, *top, *last;
	uint64_t last_token;
	uint64_t joined_epoch;	/* its seat's, or 0 if it must join again */
	struct pmupipe_profiler *profiler;
	struct pmupipe_seat seat;
	struct pmupipe_thread_counters counters;
	bool is_announced;
	const struct pmupipe_path *cache[1U << PMUPIPE_PATH_CACHE_BITS];
	uint64_t announced[PMUPIPE_MAX_SPAN_PATHS / 64];	/* a bit for each path */
};

extern __thread struct pmupipe_thread *pmupipe_self __attribute__((tls_model("initial-exec")));

/* The calling thread's, made if need be. NULL if out of memory. */
struct pmupipe_thread *pmupipe_thread_get(void);
/* Makes room for another frame, unless they are too many. */
bool pmupipe_thread_grow(struct pmupipe_thread *thread);
/* Takes a seat in the current arena, and counters for its setup. */
void pmupipe_thread_join(struct pmupipe_thread *thread);
/* Tells the ring's reader of the thread, and of @path. False if there is no room. */
bool pmupipe_thread_announce(struct pmupipe_thread *thread, const struct pmupipe_path *path);
/* Closes the innermost span without a result. */
void pmupipe_thread_abandon(struct pmupipe_thread *thread);
void pmupipe_thread_forked(void);

static inline bool pmupipe_is_announced(const struct pmupipe_thread *thread,
					const struct pmupipe_path *path)
{
	return thread->announced[path->id / 64] >> path->id % 64 & 1;
}

#endif
