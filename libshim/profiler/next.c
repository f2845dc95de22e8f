// SPDX-License-Identifier: MIT
/* Ends a span and begins the next in its frame, on one reading of the counters and the clock. */
#include "span.h"

/* A graph runs its nodes in the same order each time, however many there are for the cache. */
static __always_inline const struct pmupipe_path *find_follower(struct pmupipe_thread *thread,
								const char *name)
{
	const struct pmupipe_path *last = thread->top->path;
	const struct pmupipe_path *path = __atomic_load_n(&last->follower, __ATOMIC_ACQUIRE);

	if (unlikely(!path || path->name != name)) {
		path = *cache_slot_within(thread, last->parent, name);
		if (!path || path->name != name || path->parent != last->parent || path->backend)
			return NULL;
	}
	return pmupipe_is_announced(thread, path->id) ? path : NULL;
}

__attribute__((noinline)) static uint64_t next_slowly(uint64_t span, const void *name)
{
	struct pmupipe_thread *thread = pmupipe_self;
	const struct pmupipe_frame *frame = thread ? pmupipe_find_frame(thread, span) : NULL;
	struct pmupipe_path *last = frame ? (struct pmupipe_path *)frame->path : NULL;
	bool adopts = frame && frame->flags & PMUPIPE_RUN_ADOPTED;
	const struct pmupipe_path *path = NULL;
	struct pmupipe_pause pause;

	if (last && last != &pmupipe_overflow_path) {
		pmupipe_pause(thread, &pause);
		path = pmupipe_find_path(last->parent, name, NULL);
		if (path != &pmupipe_overflow_path) {
			__atomic_store_n(&last->follower, path, __ATOMIC_RELEASE);
			*cache_slot_within(thread, last->parent, name) = path;
		}
		pmupipe_unpause(thread, &pause);
	}
	pmupipe_span_end(span);
	return adopts ? pmupipe_span_adopt((const void *)path) : pmupipe_span_begin_interned(name);
}

/* @now is NULL if nothing is counted. */
static __always_inline uint64_t replace(struct pmupipe_thread *thread,
					const struct pmupipe_path *path,
					const struct pmupipe_reading *now, uint64_t now_ns)
{
	size_t nr_events = now ? thread->counters.setup.events.nr : 0;
	struct run_packet *packet = (void *)thread->cursor;
	uint8_t *end = thread->cursor + (now ? COUNTED_BYTES(nr_events) : TIME_ONLY_BYTES);
	struct pmupipe_frame *frame = thread->top;
	uint32_t flags = ENTRY(NEXT);

	fill(packet, nr_events, frame, now, now_ns);
	if (frame->flags & PMUPIPE_RUN_ADOPTED) {
		packet->header.length += sizeof(frame->link);
		packet->run.flags &= ~PMUPIPE_FRAME_LINKED;
		end = mempcpy(end, &frame->link, sizeof(frame->link));
		flags = ADOPTION | ENTRY(NEXT_ADOPTED);
	}
	pmupipe_ring_commit(thread, end);
	pmupipe_clear_slot(frame);
	WRITE_ONCE(frame[-1].nested_ns, frame[-1].nested_ns + (now_ns - frame->start_ns));

	frame->path = path;
	frame->path_and_flags = with_flags(path, flags);
	frame->start_ns = now_ns;
	WRITE_ONCE(frame->nested_ns, 0);
	WRITE_ONCE(frame->token, ++thread->last_token);
	WRITE_ONCE(frame->slot->path_and_flags, frame->path_and_flags);
	__atomic_store_n(&frame->slot->start_ns, now_ns, __ATOMIC_RELEASE);
	if (now) {
		frame->start.counted = now->counted;
		frame->start.epoch = now->epoch;
		/* The run has the differences. */
		for (size_t i = 0; i < nr_events; i++)
			frame->start.values[i] += packet->run.counts[i];
	}
	return thread->last_token;
}

__attribute__((noinline))
static uint64_t next_counted(struct pmupipe_thread *thread, const struct pmupipe_path *path)
{
	uint64_t now_ns = read_clock(thread, thread->top);
	struct pmupipe_reading now;

	if (unlikely(!pmupipe_thread_counters_read(&thread->counters, &now, true)))
		pmupipe_thread_disarm(thread);
	return replace(thread, path, &now, now_ns);
}

static __always_inline bool is_ordinary(const struct pmupipe_thread *thread, uint64_t span)
{
	const struct pmupipe_frame *frame = thread->top;
	uint32_t linked = frame->flags & PMUPIPE_RUN_ADOPTED ? PMUPIPE_FRAME_LINKED : 0;

	return READ_ONCE(frame->token) == span && !frame->return_address &&
	       (frame->flags & PMUPIPE_SLOT_OWN_FLAGS) == linked &&
	       pmupipe_ring_has_room(thread, COUNTED_BYTES(thread->counters.setup.events.nr) +
					     sizeof(frame->link));
}

uint64_t pmupipe_span_next(uint64_t span, const struct pmupipe_name *name)
{
	struct pmupipe_thread *thread = pmupipe_self;
	const struct pmupipe_path *path;

	if (!span)
		return pmupipe_span_begin_interned(name);
	if (unlikely(!is_ready(thread, CALLERS_STACK) || !is_ordinary(thread, span)))
		return next_slowly(span, name);
	path = find_follower(thread, pmupipe_name_text(name));
	if (unlikely(!path))
		return next_slowly(span, name);
	return pmupipe_is_counting(&thread->counters) ? next_counted(thread, path) :
	       replace(thread, path, NULL, read_clock(thread, thread->top));
}
