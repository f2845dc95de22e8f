/* SPDX-License-Identifier: MIT */
/* What the fast and the slow paths of a span share. */
#ifndef PMUPIPE_PROFILER_SPAN_H
#define PMUPIPE_PROFILER_SPAN_H

#include "ring.h"

#define unlikely(condition)	__builtin_expect(!!(condition), 0)

#if defined(__clang__) && defined(__aarch64__)
#define CALLERS_STACK		((uintptr_t)__builtin_sponentry())
#elif defined(__CHECKER__)
#define CALLERS_STACK		((uintptr_t)__builtin_frame_address(0))
#else
#define CALLERS_STACK		((uintptr_t)__builtin_dwarf_cfa())
#endif
#define RETURN_ADDRESS		((uintptr_t)__builtin_return_address(0))

#define ENTRY(name)		(PMUPIPE_ENTRY_##name << PMUPIPE_RUN_ENTRY_SHIFT)
#define WITH_LINK		(PMUPIPE_RUN_LINKED | PMUPIPE_FRAME_LINKED)
#define ADOPTION		(PMUPIPE_RUN_ADOPTED | WITH_LINK)

struct run_packet {
	struct pmupipe_pkt_header header;
	struct pmupipe_span_run run;
};

#define TIME_ONLY_BYTES		offsetof(struct run_packet, run.counted)
#define COUNTED_BYTES(nr_events)	offsetof(struct run_packet, run.counts[nr_events])

/* A span that is to begin. It has one of the first three. */
struct beginning {
	const struct pmupipe_path *adopted;
	const char *name;	/* interned */
	const char *text;
	const char *backend;
	uint64_t guid;
	const struct pmupipe_span_handle **site;
	uintptr_t stack;
	uintptr_t return_address;	/* 0 without a scope */
};

#pragma GCC visibility push(hidden)
/* Opens a span, and returns its token. */
uint64_t pmupipe_push(struct pmupipe_thread *thread, const struct pmupipe_path *path,
		      uint64_t path_and_flags, uintptr_t stack, uintptr_t return_address);
uint64_t pmupipe_begin_slowly(const struct beginning *span);
/* Ends the innermost span, whose end has been measured. Returns 0. */
int pmupipe_finish_slowly(struct pmupipe_thread *thread, const struct pmupipe_reading *stop,
			  uint64_t end_ns);
/* Ends a span that is not the calling thread's innermost. */
int pmupipe_end_another(uint64_t span, uintptr_t stack);
#pragma GCC visibility pop

static __always_inline uint64_t with_flags(const struct pmupipe_path *path, uint32_t flags)
{
	return (uint64_t)flags << 32 | path->id;
}

static __always_inline const struct pmupipe_path **
cache_slot_within(struct pmupipe_thread *thread, const struct pmupipe_path *parent,
		  const char *name)
{
	uint64_t key = (uintptr_t)name ^ (uintptr_t)parent << 17;

	return &thread->cache[key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - PMUPIPE_PATH_CACHE_BITS)];
}

static __always_inline const struct pmupipe_path **cache_slot(struct pmupipe_thread *thread,
							      const char *name)
{
	return cache_slot_within(thread, thread->top->path, name);
}

/* The spans from @innermost outward count the same, whether or not the clock had to be synced. */
static __always_inline uint64_t read_clock(struct pmupipe_thread *thread,
					   struct pmupipe_frame *innermost)
{
	uint64_t now_ns;

	return pmupipe_span_clock_peek(&thread->clock, &now_ns) ? now_ns :
	       pmupipe_sync_clock(thread, innermost);
}

/* False if a span must take the slow path, whatever its name. */
static __always_inline bool is_ready(const struct pmupipe_thread *thread, uintptr_t stack)
{
	return thread &&
	       (uintptr_t)thread->top < (uintptr_t)READ_ONCE(thread->last) &&
	       READ_ONCE(*thread->state) == thread->joined_state &&
	       stack <= thread->top->stack;
}

static __always_inline bool fits(const struct pmupipe_thread *thread,
				 const struct pmupipe_path *path)
{
	return path && path->parent == thread->top->path && pmupipe_is_announced(thread, path->id);
}

/* As after longjmp(): the scope that begins here is open already. */
static __always_inline bool begins_again(const struct pmupipe_thread *thread, uintptr_t stack,
					 uintptr_t return_address)
{
	for (const struct pmupipe_frame *frame = thread->top; frame->stack == stack; frame--)
		if (frame->return_address == return_address)
			return true;
	return false;
}

static __always_inline const struct pmupipe_path *find_cached(struct pmupipe_thread *thread,
							      const char *name, const char *backend)
{
	const struct pmupipe_path *path = *cache_slot(thread, name);

	return fits(thread, path) && path->name == name && path->backend == backend ? path : NULL;
}

/* @stop is NULL if nothing is counted. */
static __always_inline void fill(struct run_packet *packet, size_t nr_events,
				 const struct pmupipe_frame *frame,
				 const struct pmupipe_reading *stop, uint64_t end_ns)
{
	uint64_t bytes = stop ? COUNTED_BYTES(nr_events) : TIME_ONLY_BYTES;
	uint64_t length = bytes - sizeof(packet->header);
	const uint64_t words[] = { length << 32 | PMUPIPE_PKT_SPAN_RUN, frame->path_and_flags };

	memcpy(packet, words, sizeof(words));
	packet->run.start_ns = frame->start_ns;
	packet->run.end_ns = end_ns;
	if (!stop)
		return;
	packet->run.counted = stop->epoch == frame->start.epoch ?
			      stop->counted & frame->start.counted : 0;
	/* A thread that counts has an event. */
	do
		packet->run.counts[nr_events - 1] = stop->values[nr_events - 1] -
						    frame->start.values[nr_events - 1];
	while (--nr_events);
}

static __always_inline void pop(struct pmupipe_thread *thread, struct pmupipe_frame *frame,
				uint64_t end_ns)
{
	thread->top = frame - 1;
	WRITE_ONCE(frame->token, 0);
	WRITE_ONCE(frame[-1].nested_ns, frame[-1].nested_ns + (end_ns - frame->start_ns));
}

#endif
