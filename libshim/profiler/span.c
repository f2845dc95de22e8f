// SPDX-License-Identifier: MIT
/* The edges of a span. Every instruction here is paid by the profiled thread. */
#include <errno.h>

#include "base/clock.h"
#include "gate.h"
#include "profiler.h"
#include "thread.h"

#define unlikely(condition)	__builtin_expect(!!(condition), 0)
#define always_inline		inline __attribute__((always_inline))

#define TIME_ONLY_BYTES		offsetof(struct pmupipe_span_run, counted)

/* After a fork, too, the epoch differs. */
static always_inline bool must_join(const struct pmupipe_thread *thread)
{
	return thread->seat.epoch != __atomic_load_n(&pmupipe_arena_epoch, __ATOMIC_RELAXED) ||
	       thread->counters.must_reopen;
}

__attribute__((cold, noinline)) static struct pmupipe_thread *prepare(void)
{
	struct pmupipe_thread *thread = pmupipe_self;
	int saved_errno = errno;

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
	errno = saved_errno;
	return thread;
}

/* Returns the calling thread, with room for a frame, if anybody wants its spans. */
static always_inline struct pmupipe_thread *enter(void)
{
	struct pmupipe_thread *thread = pmupipe_self;

	if (unlikely(!thread || thread->top == thread->last || must_join(thread)))
		thread = prepare();
	return thread && (pmupipe_gate() & PMUPIPE_GATE_LISTENING || thread->profiler) ? thread :
											 NULL;
}

static always_inline const struct pmupipe_path **cache_slot(struct pmupipe_thread *thread,
							    const char *name)
{
	uint64_t key = (uintptr_t)name ^ (uintptr_t)thread->top->path << 17;

	return &thread->cache[key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - PMUPIPE_PATH_CACHE_BITS)];
}

static always_inline uint64_t push(struct pmupipe_thread *thread, const struct pmupipe_path *path,
				   uint32_t flags, uint64_t link)
{
	struct pmupipe_frame *frame = ++thread->top;

	frame->token = ++thread->last_token;
	frame->path = path;
	frame->epoch = pmupipe_gate() & PMUPIPE_GATE_LISTENING ? thread->seat.epoch : 0;
	frame->run.path = path->id;
	frame->run.flags = flags;
	frame->run.link = link;
	frame->event = NULL;
	if (unlikely(thread->profiler) && !flags)
		frame->event = pmupipe_event_begin(thread->profiler, frame[-1].event, path, link);

	/* The counters last, and first at the end, so that they see the least of us. */
	frame->run.start_ns = pmupipe_clock_ns(CLOCK_MONOTONIC_RAW);
	frame->start.counted = 0;
	if (thread->counters.way)
		pmupipe_thread_counters_read(&thread->counters, &frame->start);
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
	return push(thread, path, 0, guid);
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

const struct pmupipe_span_handle *pmupipe_span_handle(void)
{
	const struct pmupipe_thread *thread = pmupipe_self;

	return thread && thread->top != thread->frames ? (const void *)thread->top->path : NULL;
}

uint64_t pmupipe_span_adopt(const struct pmupipe_span_handle *handle)
{
	struct pmupipe_thread *thread = handle && pmupipe_gate() ? enter() : NULL;

	if (!thread)
		return 0;
	return push(thread, (const void *)handle, PMUPIPE_RUN_ADOPTED, thread->top->path->id);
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

/* As after longjmp(). When those within it ended is not known. */
__attribute__((cold, noinline)) static bool unwind_to(struct pmupipe_thread *thread, uint64_t span)
{
	const struct pmupipe_frame *frame = find_frame(thread, span);

	while (frame && thread->top != frame)
		pmupipe_thread_abandon(thread);
	return frame;
}

static always_inline void publish(struct pmupipe_thread *thread, struct pmupipe_frame *frame,
				  uint32_t length)
{
	bool known = pmupipe_is_announced(thread, frame->path) && !frame->run.flags;

	frame->header = (struct pmupipe_pkt_header) { PMUPIPE_PKT_SPAN_RUN, length };
	if (unlikely(!known))
		known = pmupipe_thread_announce(thread, frame->path) &&
			pmupipe_thread_announce(thread, frame[-1].path);
	if (unlikely(!known ||
		     !pmupipe_seat_write(&thread->seat, &frame->header,
					 sizeof(frame->header) + length)))
		pmupipe_seat_count_drop(&thread->seat);
}

__attribute__((noinline)) static int end(uint64_t span)
{
	struct pmupipe_thread *thread = pmupipe_self;
	uint32_t length = TIME_ONLY_BYTES;
	struct pmupipe_frame *frame;

	if (unlikely(!thread || thread->top->token != span) && !unwind_to(thread, span))
		return -EINVAL;

	frame = thread->top--;
	frame->run.counted = 0;
	if (frame->start.counted) {
		frame->run.counted = pmupipe_thread_counters_since(&thread->counters, &frame->start,
								   frame->run.counts);
		length += (1 + thread->counters.setup.events.nr) * sizeof(uint64_t);
	}
	frame->run.end_ns = pmupipe_clock_ns(CLOCK_MONOTONIC_RAW);

	if (unlikely(frame->event))
		pmupipe_event_end(frame->event, &frame->run, &thread->counters.setup.events);
	if (frame->epoch && frame->epoch == thread->seat.epoch &&
	    pmupipe_gate() & PMUPIPE_GATE_LISTENING)
		publish(thread, frame, length);
	return 0;
}

int pmupipe_span_end(uint64_t span)
{
	return span ? end(span) : 0;
}
