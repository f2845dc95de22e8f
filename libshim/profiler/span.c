// SPDX-License-Identifier: MIT
/* The edges of a span. Every instruction here is paid by the profiled thread. */
#include <errno.h>
#include <pthread.h>

#include "base/clock.h"
#include "gate.h"
#include "profiler.h"
#include "thread.h"

#define unlikely(condition)	__builtin_expect(!!(condition), 0)

struct run_packet {
	struct pmupipe_pkt_header header;
	struct pmupipe_span_run run;
};

#define TIME_ONLY_BYTES		offsetof(struct run_packet, run.counted)
#define COUNTED_BYTES(nr_events)	offsetof(struct run_packet, run.counts[nr_events])

/* After a fork, too, the epoch differs. */
static __always_inline bool must_join(const struct pmupipe_thread *thread)
{
	return thread->joined_epoch != __atomic_load_n(&pmupipe_arena_epoch, __ATOMIC_RELAXED);
}

__attribute__((cold, noinline)) static struct pmupipe_thread *prepare(void)
{
	struct pmupipe_thread *thread = pmupipe_self;
	int saved_errno = errno, cancel_state;

	/* Being recorded must not turn a span into a cancellation point. */
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	if (pmupipe_gate() & PMUPIPE_GATE_UNSTARTED) {
		pmupipe_service_default();
		__atomic_fetch_and(&pmupipe_span_gate, ~PMUPIPE_GATE_UNSTARTED, __ATOMIC_RELAXED);
	}
	if (pmupipe_gate() & PMUPIPE_GATE_LISTENING)
		thread = pmupipe_thread_get();
	if (thread && must_join(thread))
		pmupipe_thread_join(thread);
	if (thread && thread->top == thread->last && !pmupipe_thread_grow(thread)) {
		pmupipe_seat_count_drop(&thread->seat);
		thread = NULL;
	}
	pthread_setcancelstate(cancel_state, NULL);
	errno = saved_errno;
	return thread;
}

/* Returns the calling thread, with room for a frame, if anybody wants its spans. */
static __always_inline struct pmupipe_thread *enter(void)
{
	struct pmupipe_thread *thread = pmupipe_self;

	if (unlikely(!thread || thread->top == thread->last || must_join(thread)))
		thread = prepare();
	return thread && (pmupipe_gate() & PMUPIPE_GATE_LISTENING || thread->profiler) ? thread :
											 NULL;
}

static __always_inline const struct pmupipe_path **cache_slot(struct pmupipe_thread *thread,
							      const char *name)
{
	uint64_t key = (uintptr_t)name ^ (uintptr_t)thread->top->path << 17;

	return &thread->cache[key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - PMUPIPE_PATH_CACHE_BITS)];
}

static __always_inline void read_counters(struct pmupipe_thread *thread,
					  struct pmupipe_reading *reading)
{
	if (unlikely(!pmupipe_thread_counters_read(&thread->counters, reading)))
		thread->joined_epoch = 0;
}

/* Not inlined, so that the reading of registers exists once, and its callers end with a jump. */
__attribute__((noinline))
static uint64_t push(struct pmupipe_thread *thread, const struct pmupipe_path *path, uint64_t flags,
		     uint64_t link)
{
	struct pmupipe_frame *frame = ++thread->top;

	frame->token = ++thread->last_token;
	frame->path = path;
	frame->epoch = thread->seat.epoch;
	frame->event = NULL;
	frame->flags = flags;
	frame->link = link;
	if (unlikely(thread->profiler)) {
		if (!(pmupipe_gate() & PMUPIPE_GATE_LISTENING))
			frame->epoch = 0;
		if (!(flags & PMUPIPE_RUN_ADOPTED))
			frame->event = pmupipe_event_begin(thread->profiler, frame[-1].event, path,
							   link);
	}

	/* The counters last, and first at the end, so that they see the least of us. */
	frame->start_ns = pmupipe_clock_ns(CLOCK_MONOTONIC_RAW);
	frame->start.counted = 0;
	if (thread->counters.way)
		read_counters(thread, &frame->start);
	return frame->token;
}

__attribute__((noinline)) static uint64_t begin_text(const char *name)
{
	struct pmupipe_thread *thread = enter();
	const struct pmupipe_path **slot, *path;

	if (!thread)
		return 0;
	slot = cache_slot(thread, name);
	path = *slot;
	/* The same address may hold another text by now. */
	if (unlikely(!path || path->parent != thread->top->path || path->backend || !name ||
		     strcmp(path->name, name) != 0)) {
		path = pmupipe_find_path(thread->top->path, pmupipe_name_text(pmupipe_intern(name)),
					 NULL);
		*slot = path;
	}
	return push(thread, path, 0, 0);
}

__attribute__((noinline)) static uint64_t begin_interned(const char *name, const char *backend,
							 uint64_t guid)
{
	struct pmupipe_thread *thread = enter();
	const struct pmupipe_path **slot, *path;

	if (!thread)
		return 0;
	slot = cache_slot(thread, name);
	path = *slot;
	if (unlikely(!path || path->parent != thread->top->path || path->name != name ||
		     path->backend != backend)) {
		path = pmupipe_find_path(thread->top->path,
					 name ?: pmupipe_name_text(pmupipe_intern(NULL)), backend);
		*slot = path;
	}
	return push(thread, path, guid ? PMUPIPE_RUN_LINKED : 0, guid);
}

__attribute__((noinline))
static uint64_t begin_elsewhere(const struct pmupipe_span_handle **site,
				const struct pmupipe_path *path, const char *name)
{
	uint64_t span = path ? begin_interned(path->name, NULL, 0) : begin_text(name);

	/* Once only, or threads with different parents would fight over it. */
	if (span && !path && pmupipe_self->top->path != &pmupipe_overflow_path)
		__atomic_store_n(site, (const void *)pmupipe_self->top->path, __ATOMIC_RELEASE);
	return span;
}

/* The site remembers the first path that began there, which mostly is the only one. */
uint64_t pmupipe_span_begin_at(const struct pmupipe_span_handle **site, const char *name)
{
	const struct pmupipe_path *path = (const void *)__atomic_load_n(site, __ATOMIC_ACQUIRE);
	struct pmupipe_thread *thread = pmupipe_self;

	if (unlikely(!path || !thread || path->parent != thread->top->path ||
		     thread->top == thread->last || must_join(thread) ||
		     !(pmupipe_gate() & PMUPIPE_GATE_LISTENING)))
		return begin_elsewhere(site, path, name);
	return push(thread, path, 0, 0);
}

uint64_t pmupipe_span_begin(const char *name)
{
	return pmupipe_gate() ? begin_text(name) : 0;
}

uint64_t pmupipe_span_begin_interned(const struct pmupipe_name *name)
{
	return pmupipe_gate() ? begin_interned(pmupipe_name_text(name), NULL, 0) : 0;
}

uint64_t pmupipe_span_begin_on(const struct pmupipe_name *name,
			       const struct pmupipe_name *backend_id, uint64_t guid)
{
	if (!pmupipe_gate())
		return 0;
	return begin_interned(pmupipe_name_text(name), pmupipe_name_text(backend_id), guid);
}

const struct pmupipe_span_handle *pmupipe_span_current(void)
{
	const struct pmupipe_thread *thread = pmupipe_self;

	return thread && thread->top != thread->frames ? (const void *)thread->top->path : NULL;
}

uint64_t pmupipe_span_adopt(const struct pmupipe_span_handle *handle)
{
	struct pmupipe_thread *thread = handle && pmupipe_gate() ? enter() : NULL;

	if (!thread)
		return 0;
	return push(thread, (const void *)handle, PMUPIPE_RUN_ADOPTED | PMUPIPE_RUN_LINKED,
		    thread->top->path->id);
}

int pmupipe_trigger(const char *reason)
{
	struct pmupipe_thread *thread = pmupipe_gate() ? enter() : NULL;
	uint8_t bytes[PMUPIPE_MAX_SPAN_PACKET_BYTES];
	struct pmupipe_writer packet = { bytes, sizeof(bytes) };

	if (!thread || !(pmupipe_gate() & PMUPIPE_GATE_LISTENING))
		return -ENOTCONN;
	pmupipe_put_trigger(&packet, pmupipe_clock_ns(CLOCK_MONOTONIC_RAW), reason ?: "");
	return pmupipe_thread_announce(thread, &pmupipe_root_path) &&
	       pmupipe_seat_write(&thread->seat, bytes, packet.used) ? 0 : -ENOBUFS;
}

static struct pmupipe_frame *find_frame(const struct pmupipe_thread *thread, uint64_t span)
{
	for (struct pmupipe_frame *frame = thread ? thread->top : NULL;
	     frame && frame != thread->frames; frame--)
		if (frame->token == span)
			return frame;
	return NULL;
}

const struct pmupipe_profiler_event *pmupipe_span_event(uint64_t span)
{
	const struct pmupipe_frame *frame = find_frame(pmupipe_self, span);

	return frame && frame->event ? &frame->event->public : NULL;
}

/* @stop is NULL if nothing was counted. */
static __always_inline void fill(struct run_packet *packet, size_t bytes,
				 const struct pmupipe_frame *frame,
				 const struct pmupipe_reading *stop, uint64_t end_ns)
{
	packet->header.type = PMUPIPE_PKT_SPAN_RUN;
	packet->header.length = bytes - sizeof(packet->header);
	packet->run.path = frame->path->id;
	packet->run.flags = frame->flags;
	packet->run.start_ns = frame->start_ns;
	packet->run.end_ns = end_ns;
	if (!stop)
		return;
	packet->run.counted = stop->epoch == frame->start.epoch ? stop->counted : 0;
	for (size_t i = (bytes - COUNTED_BYTES(0)) / sizeof(uint64_t); i--;)
		packet->run.counts[i] = stop->values[i] - frame->start.values[i];
}

static __always_inline bool is_wanted(const struct pmupipe_thread *thread,
				      const struct pmupipe_frame *frame)
{
	return frame->epoch == thread->seat.epoch && pmupipe_gate() & PMUPIPE_GATE_LISTENING;
}

/* For a profiler, a link, a path's first run, and the end of the ring. */
__attribute__((noinline))
static void finish_slowly(struct pmupipe_thread *thread, const struct pmupipe_frame *frame,
			  size_t bytes, const struct pmupipe_reading *stop, uint64_t end_ns)
{
	struct run_packet packet;

	packet.run.counted = 0;
	fill(&packet, bytes, frame, stop, end_ns);
	/* Only the capture has the times by which counts in turns can be scaled. */
	if (frame->event)
		pmupipe_event_end(frame->event, &packet.run,
				  stop && stop->epoch & PMUPIPE_EPOCH_MULTIPLEXED ?
				  NULL : &thread->counters.setup.events);
	if (frame->flags & PMUPIPE_RUN_LINKED) {
		memcpy((uint8_t *)&packet + bytes, &frame->link, sizeof(frame->link));
		bytes += sizeof(frame->link);
		packet.header.length += sizeof(frame->link);
	}
	if (frame->epoch && is_wanted(thread, frame) &&
	    !(pmupipe_thread_announce(thread, frame->path) &&
	      pmupipe_thread_announce(thread, frame[-1].path) &&
	      pmupipe_seat_write(&thread->seat, &packet, bytes)))
		pmupipe_seat_count_drop(&thread->seat);
}

static __always_inline void finish(struct pmupipe_thread *thread, const struct pmupipe_frame *frame,
				   size_t bytes, const struct pmupipe_reading *stop)
{
	uint64_t end_ns = pmupipe_clock_ns(CLOCK_MONOTONIC_RAW);
	struct run_packet *packet = NULL;

	/* A path can only have been announced if the thread has a ring. */
	if (!((uintptr_t)frame->event | frame->flags) && is_wanted(thread, frame) &&
	    pmupipe_is_announced(thread, frame->path))
		packet = pmupipe_seat_reserve(&thread->seat, bytes);
	if (unlikely(!packet)) {
		finish_slowly(thread, frame, bytes, stop, end_ns);
		return;
	}
	fill(packet, bytes, frame, stop, end_ns);
	pmupipe_seat_commit(&thread->seat, bytes);
}

__attribute__((noinline))
static int end_counted(struct pmupipe_thread *thread, const struct pmupipe_frame *frame)
{
	struct pmupipe_reading stop;

	read_counters(thread, &stop);
	finish(thread, frame, COUNTED_BYTES(thread->counters.setup.events.nr), &stop);
	return 0;
}

__attribute__((noinline))
static int end_uncounted(struct pmupipe_thread *thread, const struct pmupipe_frame *frame)
{
	finish(thread, frame, TIME_ONLY_BYTES, NULL);
	return 0;
}

static __always_inline int end_innermost(struct pmupipe_thread *thread)
{
	const struct pmupipe_frame *frame = thread->top--;

	return frame->start.counted ? end_counted(thread, frame) : end_uncounted(thread, frame);
}

/* As after longjmp(). When those within it ended is not known. */
__attribute__((cold, noinline)) static int end_outer(struct pmupipe_thread *thread, uint64_t span)
{
	const struct pmupipe_frame *frame = find_frame(thread, span);

	if (!frame)
		return -EINVAL;
	while (thread->top != frame)
		pmupipe_thread_abandon(thread);
	return end_innermost(thread);
}

int pmupipe_span_end(uint64_t span)
{
	struct pmupipe_thread *thread;

	if (!span)
		return 0;
	thread = pmupipe_self;
	if (unlikely(!thread || thread->top->token != span))
		return end_outer(thread, span);
	return end_innermost(thread);
}
