// SPDX-License-Identifier: MIT
#include <errno.h>

#include "base/clock.h"
#include "process.h"
#include "ring.h"

/* Two stack pointers that are closer than this are taken to be on one stack. */
#define SAME_STACK_BYTES	8192

static struct pmupipe_detached_span *entry(struct pmupipe_detached_spans *table, uint16_t number)
{
	return number <= PMUPIPE_FIRST_DETACHED ? &table->first[number - 1] :
						  &table->more[number - 1 - PMUPIPE_FIRST_DETACHED];
}

static uint16_t *bucket(struct pmupipe_detached_spans *table, uint64_t token)
{
	return &table->buckets[token % PMUPIPE_DETACHED_BUCKETS];
}

static bool take(uint64_t token, struct pmupipe_detached_span *span)
{
	struct pmupipe_detached_spans *table = &pmupipe_process->detached;

	for (uint16_t *link = bucket(table, token); *link; link = &entry(table, *link)->next) {
		uint16_t number = *link;

		*span = *entry(table, number);
		if (span->token != token)
			continue;
		*link = span->next;
		entry(table, number)->next = table->free;
		table->free = number;
		return true;
	}
	return false;
}

/* Spans that longjmp() has passed never end, so a full table forgets one. It stays unfinished. */
static void keep(struct pmupipe_detached_span *span)
{
	struct pmupipe_detached_spans *table = &pmupipe_process->detached;
	uint16_t number;

	if (!table->free && table->nr_used == PMUPIPE_FIRST_DETACHED && !table->more)
		table->more = pmupipe_map_private(PMUPIPE_MAX_DETACHED * sizeof(*table->more));
	if (!table->free &&
	    table->nr_used == (table->more ? PMUPIPE_MAX_DETACHED : PMUPIPE_FIRST_DETACHED)) {
		table->last_evicted = table->last_evicted % table->nr_used + 1;
		take(entry(table, table->last_evicted)->token, &(struct pmupipe_detached_span) {});
	}
	number = table->free ?: ++table->nr_used;
	table->free = table->free ? entry(table, number)->next : 0;
	span->next = *bucket(table, span->token);
	*entry(table, number) = *span;
	*bucket(table, span->token) = number;
}

/* Requests that are under way together are no recursion: one does not nest in its like. */
static const struct pmupipe_path *nest_in(const struct pmupipe_path *parent,
					  const struct pmupipe_frame *frame)
{
	const struct pmupipe_path *path = frame->path;

	if (frame->flags & PMUPIPE_RUN_ADOPTED || path == &pmupipe_overflow_path)
		return path;
	return pmupipe_find_ancestor(parent, path->name) ?:
	       pmupipe_find_path(parent, path->name, path->backend);
}

static struct pmupipe_detached_span describe(const struct pmupipe_thread *thread,
					     const struct pmupipe_frame *frame,
					     const struct pmupipe_path *path)
{
	uint32_t flags = READ_ONCE(frame->flags);

	return (struct pmupipe_detached_span) {
		.token = frame->token,
		/* If no new path can be had, the old one is better than none. */
		.path = path == &pmupipe_overflow_path ? frame->path : path,
		/* An adoption brings nothing but counts. */
		.arena = flags & (PMUPIPE_FRAME_UNRECORDED | PMUPIPE_RUN_ADOPTED) ?
			 0 : thread->arena->serial,
		.start_ns = frame->start_ns,
		.nested_ns = READ_ONCE(frame->nested_ns),
		.link = frame->link,
		.tid = thread->own_tid,
		.flags = (flags & PMUPIPE_RUN_LINKED) | PMUPIPE_RUN_DETACHED,
	};
}

void pmupipe_detach_frames(struct pmupipe_thread *thread, struct pmupipe_frame *kept,
			   const struct pmupipe_path *parent)
{
	for (struct pmupipe_frame *frame = kept + 1; frame <= thread->top; frame++) {
		struct pmupipe_detached_span span = {};

		if (frame->token != PMUPIPE_TOKEN_ENDED) {
			parent = nest_in(parent, frame);
			span = describe(thread, frame, parent);
			span.flags |= PMUPIPE_RUN_WAS_OPEN;
		}
		if (span.arena && !pmupipe_write_open(thread, frame, span.path)) {
			pmupipe_arena_count_drops(thread->arena, 1, PMUPIPE_DROP_RING_FULL);
			span.arena = 0;
		} else if (!span.arena && frame->nested_ns) {
			pmupipe_write_open(thread, frame, NULL);
		}
		if (span.token)
			keep(&span);
		pmupipe_clear_slot(frame);
		frame->token = 0;
	}
	thread->top = kept;
}

void pmupipe_detach_own_frames(struct pmupipe_thread *thread, struct pmupipe_frame *kept,
			       const struct pmupipe_path *parent)
{
	pmupipe_abandon_events(thread, kept);
	pmupipe_process_lock();
	pmupipe_detach_frames(thread, kept, parent);
	pmupipe_process_unlock();
}

void pmupipe_forget_ended_frames(struct pmupipe_thread *thread)
{
	struct pmupipe_frame *kept = thread->frames;

	if (!__atomic_exchange_n(&thread->has_ended_frames, false, __ATOMIC_SEQ_CST))
		return;
	while (kept != thread->top &&
	       READ_ONCE(kept[1].token) != PMUPIPE_TOKEN_ENDED)
		kept++;
	pmupipe_detach_own_frames(thread, kept, kept->path);
}

/* A scope that is running lies no deeper in the stack than what it calls, and begins only once. */
void pmupipe_detach_left_scopes(struct pmupipe_thread *thread, uintptr_t stack,
				uintptr_t return_address)
{
	struct pmupipe_frame *kept = thread->top;

	for (struct pmupipe_frame *frame = kept; frame->stack <= stack; frame--)
		if (frame->stack < stack ||
		    (return_address && frame->return_address == return_address))
			kept = frame - 1;
	if (kept != thread->top)
		pmupipe_detach_own_frames(thread, kept, kept->path);
}

static bool write_run(struct pmupipe_thread *thread, const struct pmupipe_detached_span *span,
		      uint64_t end_ns)
{
	const struct pmupipe_detached_packet packet = {
		{
			PMUPIPE_PKT_SPAN_RUN, PMUPIPE_DETACHED_BYTES +
			(span->flags & PMUPIPE_RUN_LINKED ? sizeof(packet.link) : 0),
		},
		/* The clock that began it may have been a little ahead. */
		span->path->id, span->flags, span->start_ns, MAX(end_ns, span->start_ns), 0,
		span->nested_ns, span->tid, span->link,
	};

	return pmupipe_is_recording(thread) && pmupipe_announce(thread, span->path) &&
	       pmupipe_ring_write(thread, &packet, sizeof(packet.header) + packet.header.length);
}

/* With the lock. False if its arena is no longer written to, or has no room. */
static bool end_span(struct pmupipe_thread *thread, const struct pmupipe_detached_span *span,
		     uint64_t end_ns)
{
	return !span->arena || (thread && thread->arena && thread->arena->serial == span->arena &&
				write_run(thread, span, end_ns));
}

/* With the lock, which keeps the frame where it is. Its thread takes it off the stack later. */
static bool end_frame_of_another(struct pmupipe_thread *thread, uint64_t token, uint64_t end_ns)
{
	uint64_t place = (token >> PMUPIPE_TOKEN_PLACE_SHIFT) - 1;
	struct pmupipe_thread *owner = place < PMUPIPE_MAX_SPAN_THREADS ?
				       pmupipe_process->threads[place] : NULL;
	struct pmupipe_frame *frame = owner ? pmupipe_find_frame(owner, token) : NULL;
	const struct pmupipe_path *parent = &pmupipe_root_path;
	struct pmupipe_detached_span span;
	bool is_shifted = false;

	if (!frame)
		return false;
	for (const struct pmupipe_frame *outer = owner->frames + 1; outer != frame; outer++) {
		is_shifted |= outer->token == PMUPIPE_TOKEN_ENDED;
		if (outer->token != PMUPIPE_TOKEN_ENDED)
			parent = is_shifted ? nest_in(parent, outer) : outer->path;
	}
	span = describe(owner, frame, nest_in(parent, frame));
	if (!end_span(thread, &span, end_ns))
		pmupipe_arena_count_drops(owner->arena, 1, thread && thread->ring ?
					  PMUPIPE_DROP_RING_FULL : PMUPIPE_DROP_NO_RING);

	pmupipe_clear_slot(frame);
	WRITE_ONCE(frame->token, PMUPIPE_TOKEN_ENDED);
	__atomic_store_n(&owner->has_ended_frames, true, __ATOMIC_SEQ_CST);
	pmupipe_thread_disarm(owner);
	return true;
}

static bool is_on_stack(const struct pmupipe_frame *frame, uintptr_t stack)
{
	return frame->return_address &&
	       frame->stack - stack + SAME_STACK_BYTES < 2 * (uintptr_t)SAME_STACK_BYTES;
}

/* Scopes that longjmp() left were truly within it. Any other span has shared the thread with it. */
static void uncover(struct pmupipe_thread *thread, struct pmupipe_frame *frame, uintptr_t stack)
{
	bool encloses = true;

	for (const struct pmupipe_frame *inner = frame + 1; inner <= thread->top; inner++) {
		encloses &= is_on_stack(inner, stack);
		stack = inner->stack;
	}
	if (!encloses)
		frame->start.counted = 0;
	pmupipe_detach_own_frames(thread, frame, encloses ? frame->path : frame[-1].path);
}

/* A fiber has run, so the spans that began on others since its own did have counted its work. */
static void note_switch(struct pmupipe_thread *thread, const struct pmupipe_detached_span *span,
			uintptr_t stack)
{
	for (struct pmupipe_frame *frame = thread->top; frame->start_ns > span->start_ns &&
	     frame->return_address && !is_on_stack(frame, stack); frame--)
		frame->start.counted = 0;
}

int pmupipe_end_out_of_order(uint64_t span, uintptr_t stack)
{
	uint64_t end_ns = pmupipe_clock_ns(CLOCK_MONOTONIC_RAW);
	struct pmupipe_detached_span detached;
	struct pmupipe_thread *thread;
	struct pmupipe_frame *frame;
	bool was_detached, was_open;

	pmupipe_thread_prepare(false);
	thread = pmupipe_self && pmupipe_self->own_tid ? pmupipe_self : NULL;
	frame = thread ? pmupipe_find_frame(thread, span) : NULL;
	if (frame && frame != thread->top)
		uncover(thread, frame, stack);
	if (frame)
		return 1;

	pmupipe_process_lock();
	was_detached = take(span, &detached);
	/* It is written as open, so if this fails it stays unfinished. */
	if (was_detached)
		end_span(thread, &detached, end_ns);
	was_open = was_detached || end_frame_of_another(thread, span, end_ns);
	pmupipe_process_unlock();
	if (was_detached && thread && detached.tid == thread->own_tid)
		note_switch(thread, &detached, stack);
	return was_open ? 0 : -EINVAL;
}
