// SPDX-License-Identifier: MIT
/*
 * No destructor runs at a thread's exit: it could come before the thread's last
 * span, or after a plugin has gone. The next new thread clears up instead.
 */
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "process.h"
#include "recorder.h"
#include "ring.h"
#include "sandbox.h"
#include "thread.h"

#define WIPED_AT	offsetof(struct pmupipe_thread, last)
#define WIPED_BYTES	(sizeof(struct pmupipe_thread) - WIPED_AT)
/* The root, the deepest span, and one that ends a search. */
#define FRAME_BYTES	((PMUPIPE_MAX_SPAN_DEPTH + 2) * sizeof(struct pmupipe_frame))
#define KEPT_BYTES	roundup(FRAME_BYTES + WIPED_AT, PMUPIPE_LARGEST_PAGE)
/* Looking for dead threads is too slow for every span. */
#define SPANS_BETWEEN_TRIES	1024

__thread struct pmupipe_thread *pmupipe_self __attribute__((tls_model("initial-exec")));
static __thread unsigned int spans_until_try __attribute__((tls_model("initial-exec")));

struct pmupipe_thread *pmupipe_thread_map(void)
{
	uint8_t *memory = pmupipe_map_private(KEPT_BYTES + WIPED_BYTES);
	struct pmupipe_thread *thread;

	if (!memory)
		return NULL;
	madvise(memory + KEPT_BYTES, WIPED_BYTES, MADV_WIPEONFORK);
	thread = (void *)(memory + KEPT_BYTES - WIPED_AT);
	thread->frames = (void *)memory;
	thread->top = thread->frames;
	thread->top->path = &pmupipe_root_path;
	thread->top->slot = thread->spare_slots;
	thread->top->stack = UINTPTR_MAX;
	return thread;
}

void pmupipe_thread_unmap(struct pmupipe_thread *thread)
{
	munmap(thread->frames, KEPT_BYTES + WIPED_BYTES);
}

void pmupipe_thread_wipe(struct pmupipe_thread *thread)
{
	memset(&thread->last, 0, WIPED_BYTES);
}

/* The spans that are open stay on the stack, but no ring has them. */
static void move_slots(struct pmupipe_thread *thread, struct pmupipe_arena_slot *slots)
{
	for (struct pmupipe_frame *frame = thread->frames; frame <= thread->top; frame++) {
		frame->flags |= PMUPIPE_FRAME_UNRECORDED;
		frame->start.counted = 0;
		frame->slot = slots++;
		pmupipe_clear_slot(frame);
		WRITE_ONCE(frame->slot->path_and_flags, frame->path_and_flags);
	}
}

static void leave_arena(struct pmupipe_thread *thread)
{
	struct pmupipe_arena *arena = thread->arena;

	if (thread->ring) {
		pmupipe_write_open_frames(thread);
		arena->taken[thread->ring_number] = false;
	}
	move_slots(thread, thread->spare_slots);
	pmupipe_ring_set(thread, NULL);
	if (PMUPIPE_HAS_COUNTERS)
		pmupipe_thread_counters_close(&thread->counters);
	thread->setup_serial = 0;
	thread->arena = NULL;
	if (arena)
		pmupipe_arena_put(arena);
}

static void free_thread(unsigned int place)
{
	struct pmupipe_thread *thread = pmupipe_process->threads[place];

	/* Another thread may still end them. */
	pmupipe_detach_frames(thread, thread->frames, &pmupipe_root_path);
	leave_arena(thread);
	pthread_mutex_unlock(&thread->life);
	pmupipe_process->threads[place] = NULL;
	pmupipe_thread_unmap(thread);
}

/* Returns how many are left. */
static unsigned int free_dead_threads(void)
{
	unsigned int nr_alive = 0;

	for (unsigned int place = 0; place < pmupipe_process->nr_threads; place++) {
		struct pmupipe_thread *thread = pmupipe_process->threads[place];

		if (thread && pthread_mutex_trylock(&thread->life) == EOWNERDEAD)
			free_thread(place);
		else
			nr_alive += !!thread;
	}
	return nr_alive;
}

bool pmupipe_threads_release(void)
{
	struct pmupipe_thread *self = pmupipe_self;

	if (self && self->own_tid && !self->profiler) {
		pmupipe_self = NULL;
		free_thread((self->last_token >> PMUPIPE_TOKEN_PLACE_SHIFT) - 1);
	}
	return !free_dead_threads();
}

static void hold_life(struct pmupipe_thread *thread)
{
	pthread_mutexattr_t attributes;

	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
	pthread_mutex_init(&thread->life, &attributes);
	/* It is free. A checker of lock orders would take waiting for it amiss. */
	(void)!pthread_mutex_trylock(&thread->life);
}

struct pmupipe_thread *pmupipe_thread_get(void)
{
	struct pmupipe_process *process = pmupipe_process;
	struct pmupipe_thread *thread = pmupipe_self;
	uint64_t place = 0;

	if (thread && thread->own_tid)
		return thread;
	free_dead_threads();
	while (place < process->nr_threads && process->threads[place])
		place++;
	if (place == PMUPIPE_MAX_SPAN_THREADS)
		return NULL;
	thread = thread ?: pmupipe_thread_map();
	if (!thread)
		return NULL;

	/* In a forked child, the spans that are open and their events are the parent's. */
	for (struct pmupipe_frame *frame = thread->top; frame != thread->frames; frame--)
		frame->flags &= ~PMUPIPE_FRAME_HAS_EVENT;
	move_slots(thread, thread->spare_slots);
	/* A thread that had this place before may have left spans to be ended. */
	thread->last_token = (place + 1) << PMUPIPE_TOKEN_PLACE_SHIFT |
			     (pmupipe_clock_ns(CLOCK_MONOTONIC_RAW) &
			      ((UINT64_C(1) << (PMUPIPE_TOKEN_PLACE_SHIFT - 1)) - 1));
	thread->own_tid = gettid();
	thread->proc_tid = process->proc_pid != process->pid ? pmupipe_proc_tid() : 0;
	hold_life(thread);
	process->threads[place] = thread;
	process->nr_threads = MAX(process->nr_threads, place + 1);
	pmupipe_self = thread;
	return thread;
}

static void take_ring(struct pmupipe_thread *thread)
{
	free_dead_threads();
	thread->ring_number = pmupipe_arena_take_ring(thread->arena);
	if (thread->ring_number < 0)
		return;
	pmupipe_ring_set(thread, thread->arena->rings[thread->ring_number]);
	move_slots(thread, pmupipe_ring_slots(thread->ring));
}

/* The spans that are open keep their time, and no more. */
static void open_counters(struct pmupipe_thread *thread)
{
	struct pmupipe_thread_counters *counters = &thread->counters;

	pmupipe_thread_counters_close(counters);
	counters->setup = pmupipe_setup;
	if (thread->arena != pmupipe_process->arenas[PMUPIPE_RECORDER])
		counters->setup.events.nr = 0;
	pmupipe_thread_counters_open(counters);
	if (counters->obstacle && counters->setup.ways & PMUPIPE_WAY_MODULE &&
	    pmupipe_counts_fd_open())
		counters->way = PMUPIPE_WAY_MODULE;
	else if (PMUPIPE_HAS_COUNTERS && counters->obstacle &&
		 counters->setup.ways & PMUPIPE_WAY_PERF)
		pmupipe_thread_counters_open_group(counters);
	thread->setup_serial = pmupipe_setup_serial;
	thread->overhead.nr = 0;

	pmupipe_forget_announcements(thread);
	for (struct pmupipe_frame *frame = thread->top; frame != thread->frames; frame--) {
		frame->flags |= PMUPIPE_FRAME_UNANNOUNCED;
		frame->start.counted = 0;
	}
}

/* With the lock. Returns whether its counters are new. */
static bool join(struct pmupipe_thread *thread, bool may_try)
{
	struct pmupipe_arena *arena = pmupipe_process->current;

	thread->is_wanted = arena;
	if (arena != thread->arena && (arena || pmupipe_may_tidy_up())) {
		leave_arena(thread);
		free_dead_threads();
		thread->arena = arena;
		if (arena)
			arena->users++;
		may_try = true;
	}
	if (!arena)
		return false;

	thread->state = &arena->header->state;
	if (!thread->ring && may_try)
		take_ring(thread);
	if (!PMUPIPE_HAS_COUNTERS || !thread->ring ||
	    (thread->setup_serial == pmupipe_setup_serial &&
	     !pmupipe_was_outranked(&thread->counters)))
		return false;
	open_counters(thread);
	return true;
}

static void announce_open_frames(struct pmupipe_thread *thread)
{
	for (const struct pmupipe_frame *frame = thread->top; frame != thread->frames; frame--)
		if (!(frame->flags & PMUPIPE_FRAME_UNRECORDED))
			pmupipe_announce(thread, frame->path);
}

static bool is_up_to_date(const struct pmupipe_thread *thread, const struct pmupipe_arena *arena)
{
	if (!thread->own_tid || __atomic_load_n(&thread->has_ended_frames, __ATOMIC_SEQ_CST))
		return false;
	if (!arena)
		return !thread->is_wanted;
	return thread->is_wanted && thread->arena == arena && thread->ring &&
	       !pmupipe_was_outranked(&thread->counters) &&
	       READ_ONCE(*thread->state) == thread->joined_state;
}

static uint64_t state_of(const struct pmupipe_arena *arena)
{
	return arena ? __atomic_load_n(&arena->header->state, __ATOMIC_ACQUIRE) : 0;
}

/* With the lock. Returns whether its counters are new. */
static bool update(bool has_span)
{
	struct pmupipe_thread *thread = pmupipe_self;
	bool may_try = !spans_until_try, has_new_counters = false;
	const struct pmupipe_arena *arena;
	uint64_t state;

	/* The state first, so that no change after it is missed. */
	do {
		arena = pmupipe_process->current;
		state = state_of(arena);
		pmupipe_recorder_update(has_span);
	} while (arena != pmupipe_process->current);

	if (thread || (arena && may_try))
		thread = pmupipe_thread_get();
	if (thread) {
		has_new_counters = join(thread, may_try);
		thread->joined_state = state;
	}
	if (!arena || (thread && thread->ring)) {
		spans_until_try = 0;
	} else if (has_span) {
		if (may_try)
			spans_until_try = SPANS_BETWEEN_TRIES;
		spans_until_try--;
		pmupipe_arena_count_drops(arena, 1, arena->is_borrowed ? PMUPIPE_DROP_CHILD :
									 PMUPIPE_DROP_NO_RING);
	}
	return has_new_counters;
}

struct pmupipe_thread *pmupipe_thread_prepare(bool has_span)
{
	struct pmupipe_thread *thread = pmupipe_self;
	const struct pmupipe_arena *arena;
	bool has_new_counters;

	if (thread && thread->is_trial)
		return thread;
	arena = pmupipe_process_poll();
	if (thread ? !is_up_to_date(thread, arena) : !!arena) {
		pmupipe_process_lock();
		has_new_counters = update(has_span);
		pmupipe_process_unlock();

		thread = pmupipe_self;
		if (PMUPIPE_HAS_COUNTERS && thread)
			pmupipe_span_clock_init(&thread->clock);
		if (thread && thread->own_tid)
			pmupipe_forget_ended_frames(thread);
		if (PMUPIPE_HAS_COUNTERS && thread && has_new_counters) {
			pmupipe_overhead_measure(thread);
			announce_open_frames(thread);
		}
	}
	return thread && (pmupipe_is_recording(thread) || thread->profiler) ? thread : NULL;
}

void pmupipe_thread_arm(struct pmupipe_thread *thread)
{
	if (!pmupipe_is_recording(thread) || thread->profiler ||
	    pmupipe_was_outranked(&thread->counters))
		return;
	__atomic_store_n(&thread->last, thread->frames + PMUPIPE_MAX_SPAN_DEPTH, __ATOMIC_SEQ_CST);
	/* Whoever sets this disarms afterwards, so one of us sees the other. */
	if (__atomic_load_n(&thread->has_ended_frames, __ATOMIC_SEQ_CST))
		pmupipe_thread_disarm(thread);
}

void pmupipe_abandon_events(struct pmupipe_thread *thread, const struct pmupipe_frame *kept)
{
	for (struct pmupipe_frame *frame = thread->top; frame != kept; frame--) {
		if (!thread->own_tid || !pmupipe_frame_event(frame))
			continue;
		__atomic_fetch_and(&frame->flags, ~PMUPIPE_FRAME_HAS_EVENT, __ATOMIC_RELAXED);
		thread->event_ops->abandon(frame->event);
	}
}
