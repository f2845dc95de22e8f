// SPDX-License-Identifier: MIT
/* The fast paths at the edges of a span. Every instruction here is paid by the profiled thread. */
#include "span.h"

static __always_inline void read_counters(struct pmupipe_thread *thread,
					  struct pmupipe_reading *reading, bool is_end)
{
	if (unlikely(!pmupipe_thread_counters_read(&thread->counters, reading, is_end)))
		pmupipe_thread_disarm(thread);
}

/* Not inlined, so that the reading of registers exists once, and its callers end with a jump. */
__attribute__((noinline))
static uint64_t start_counting(struct pmupipe_thread *thread, struct pmupipe_frame *frame)
{
	read_counters(thread, &frame->start, false);
	return thread->last_token;
}

static __always_inline uint64_t start(struct pmupipe_thread *thread, struct pmupipe_frame *frame,
				      uint64_t now_ns)
{
	frame->start_ns = now_ns;
	__atomic_store_n(&frame->slot->start_ns, now_ns, __ATOMIC_RELEASE);
	/* The counters last, and first at the end, so that they see the least of us. */
	return pmupipe_is_counting(&thread->counters) ? start_counting(thread, frame) :
							thread->last_token;
}

/* Apart, like its fellow at the end, so that the usual way makes no call and saves no register. */
__attribute__((noinline)) static uint64_t sync_and_start(struct pmupipe_thread *thread)
{
	return start(thread, thread->top, pmupipe_sync_clock(thread, thread->top - 1));
}

static __always_inline uint64_t push(struct pmupipe_thread *thread, const struct pmupipe_path *path,
				     uint64_t path_and_flags, uintptr_t stack,
				     uintptr_t return_address)
{
	struct pmupipe_frame *frame = ++thread->top;
	struct pmupipe_arena_slot *slot = frame[-1].slot + 1;
	uint64_t now_ns;

	frame->path = path;
	frame->slot = slot;
	frame->stack = stack;
	frame->return_address = return_address;
	frame->path_and_flags = path_and_flags;
	frame->nested_ns = 0;
	WRITE_ONCE(frame->token, ++thread->last_token);
	WRITE_ONCE(slot->path_and_flags, path_and_flags);
	return pmupipe_span_clock_peek(&thread->clock, &now_ns) ? start(thread, frame, now_ns) :
								  sync_and_start(thread);
}

__attribute__((noinline))
uint64_t pmupipe_push(struct pmupipe_thread *thread, const struct pmupipe_path *path,
		      uint64_t path_and_flags, uintptr_t stack, uintptr_t return_address)
{
	return push(thread, path, path_and_flags, stack, return_address);
}

__attribute__((noinline))
static uint64_t begin_elsewhere(const struct pmupipe_span_handle **site, const char *text,
				const struct pmupipe_path *first, uintptr_t stack,
				uintptr_t return_address)
{
	struct pmupipe_thread *thread = pmupipe_self;
	const struct pmupipe_path *path = NULL;

	if (first && is_ready(thread, stack))
		path = find_cached(thread, first->name, NULL);
	if (path && !(path->is_recursive && begins_again(thread, stack, return_address)))
		return pmupipe_push(thread, path, with_flags(path, ENTRY(OTHER_PARENT)), stack,
			    return_address);
	return pmupipe_begin_slowly(&(struct beginning) {
		.name = first ? first->name : NULL, .text = text, .site = site, .stack = stack,
		.return_address = return_address,
	});
}

/* The site remembers the first path that began there, which mostly is the only one. */
uint64_t pmupipe_span_begin_at(const struct pmupipe_span_handle **site, const char *name)
{
	const struct pmupipe_path *path = (const void *)__atomic_load_n(site, __ATOMIC_ACQUIRE);
	struct pmupipe_thread *thread = pmupipe_self;

	if (unlikely(!is_ready(thread, CALLERS_STACK) || !fits(thread, path)))
		return PMUPIPE_IS_WANTED_() ?
		       begin_elsewhere(site, name, path, CALLERS_STACK, RETURN_ADDRESS) : 0;
	return push(thread, path, with_flags(path, ENTRY(SITE)), CALLERS_STACK, RETURN_ADDRESS);
}

static __always_inline int finish_at(struct pmupipe_thread *thread,
				     const struct pmupipe_reading *stop, uint64_t end_ns)
{
	size_t nr_events = stop ? thread->counters.setup.events.nr : 0;
	size_t bytes = stop ? COUNTED_BYTES(nr_events) : TIME_ONLY_BYTES;
	struct pmupipe_frame *frame = thread->top;
	uint8_t *cursor = thread->cursor;

	if (unlikely(frame->flags & PMUPIPE_SLOT_OWN_FLAGS ||
		     !pmupipe_ring_has_room(thread, bytes)))
		return pmupipe_finish_slowly(thread, stop, end_ns);
	pop(thread, frame, end_ns);
	fill((void *)cursor, nr_events, frame, stop, end_ns);
	pmupipe_ring_commit(thread, cursor + bytes);
	pmupipe_clear_slot(frame);
	return 0;
}

__attribute__((noinline)) static int sync_and_finish(struct pmupipe_thread *thread)
{
	return finish_at(thread, NULL, pmupipe_sync_clock(thread, thread->top - 1));
}

__attribute__((noinline)) static int end_counted(struct pmupipe_thread *thread)
{
	struct pmupipe_reading stop;

	read_counters(thread, &stop, true);
	return finish_at(thread, &stop, read_clock(thread, thread->top - 1));
}

static __always_inline int end_innermost(struct pmupipe_thread *thread)
{
	uint64_t now_ns;

	if (pmupipe_is_counting(&thread->counters))
		return end_counted(thread);
	return pmupipe_span_clock_peek(&thread->clock, &now_ns) ? finish_at(thread, NULL, now_ns) :
								  sync_and_finish(thread);
}

int pmupipe_span_end(uint64_t span)
{
	struct pmupipe_thread *thread;

	if (!span)
		return 0;
	thread = pmupipe_self;
	if (unlikely(!thread || READ_ONCE(thread->top->token) != span))
		return pmupipe_end_another(span, CALLERS_STACK);
	return end_innermost(thread);
}
