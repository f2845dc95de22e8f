/* SPDX-License-Identifier: MIT */
/*
 * Spans: named stretches of one thread's work, which nest. They go to a recorder,
 * or else to the server of a service that the program has started, and to the
 * thread's profiler if it has one.
 *
 * Any thread may call these, an allocator too, but no signal handler.
 */
#ifndef PMUPIPE_PROFILER_H
#define PMUPIPE_PROFILER_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* These last until the end of the enclosing scope. */
#define PMUPIPE_SPAN(name)	PMUPIPE_SCOPED_(PMUPIPE_BEGIN_(name, #name), __COUNTER__)
#define PMUPIPE_ADOPT(handle)	PMUPIPE_SCOPED_(pmupipe_span_adopt(handle), __COUNTER__)

/* Returns what to pass to pmupipe_span_end(): 0 if nobody wants the span. @name is copied. */
uint64_t pmupipe_span_begin(const char *name);
/*
 * Takes 0. Spans may end in any order and on any thread, but then have no counts.
 * -EINVAL: it is no open span.
 */
int pmupipe_span_end(uint64_t span);

/* For a name that is built at run time: the same text gives the same result, for ever. */
struct pmupipe_name;
const struct pmupipe_name *pmupipe_intern(const char *text);
uint64_t pmupipe_span_begin_interned(const struct pmupipe_name *name);
/* @backend_id may be NULL. @guid is an entity of the timeline, such as a workload, or 0. */
uint64_t pmupipe_span_begin_on(const struct pmupipe_name *name,
			       const struct pmupipe_name *backend_id, uint64_t guid);

/*
 * Ends @span, which may be 0, and begins @name in its place, on one reading of the
 * counters. After an adoption, it adopts the span of that name beside the adopted one.
 */
uint64_t pmupipe_span_next(uint64_t span, const struct pmupipe_name *name);

/*
 * Adds @amount of @unit, such as "bytes", "flops" or "tokens", to the calling thread's
 * innermost span, if there is one. -ENAMETOOLONG: @unit has more than 20 bytes.
 */
int pmupipe_span_add(const struct pmupipe_name *unit, uint64_t amount);

/*
 * For a scheduler of coroutines: the calling thread turns to other work while @span, and
 * those within it, stay open. They keep their time, and get no counts. Takes 0.
 */
void pmupipe_span_suspend(uint64_t span);

/*
 * For thread pools. The handle of the calling thread's innermost span is NULL if
 * there is none, and valid for ever. What a thread counts between adopting it
 * and pmupipe_span_end() is added to that span, and its spans nest in that one.
 */
struct pmupipe_span_handle;
const struct pmupipe_span_handle *pmupipe_span_current(void);
uint64_t pmupipe_span_adopt(const struct pmupipe_span_handle *handle);
/* The handle that @name has within @parent, or at the top if that is NULL. It need not have run. */
const struct pmupipe_span_handle *pmupipe_span_within(const struct pmupipe_span_handle *parent,
						      const struct pmupipe_name *name);

/*
 * Asks a flight recorder for a capture around this moment, even if the program then
 * crashes. It does not wait. @reason is copied, and may be NULL. -ENOTCONN: nobody
 * listens to spans. -ENOBUFS: the thread's ring is full.
 */
int pmupipe_trigger(const char *reason);

/* Keeps the spans of the threads that are attached to it, as events with measurements. */
struct pmupipe_profiler;

/* The strings must outlive the events. It comes in arrays, so it will never grow. */
struct pmupipe_measurement {
	const char *name;
	double value;
	const char *units;
};

/**
 * struct pmupipe_instrument - measures each event, on the event's thread
 * @size: sizeof(struct pmupipe_instrument)
 * @state_bytes: of the zeroed memory that it gets for each event, up to 4096
 * @nr_measurements: that @stop fills in, up to 64
 * @start: may be NULL. Neither callback may begin or end a span
 * @stop: instruments stop in the reverse of the order in which they started
 * @context: for both
 */
struct pmupipe_instrument {
	size_t size;
	size_t state_bytes;
	size_t nr_measurements;
	void (*start)(void *state, void *context);
	void (*stop)(void *state, struct pmupipe_measurement *measurements, void *context);
	void *context;
};

/**
 * struct pmupipe_profiler_event - one run of a span
 * @profiler: whose event it is
 * @parent: the event that was open on its thread, if of the same profiler
 * @name: the span's
 * @backend_id: "Unknown" unless one was given
 * @guid: or 0
 * @tid: the kernel's id of its thread
 * @nr_measurements: 0 until it has ended, and if it ends out of order or on another thread
 * @measurements: the wall clock's three, each instrument's in turn, and then
 *	the PMU's counts if a recorder has selected any, and they take no turns
 */
struct pmupipe_profiler_event {
	struct pmupipe_profiler *profiler;
	const struct pmupipe_profiler_event *parent;
	const char *name;
	const char *backend_id;
	uint64_t guid;
	uint32_t tid;
	uint32_t nr_measurements;
	const struct pmupipe_measurement *measurements;
};

int pmupipe_profiler_create(struct pmupipe_profiler **profiler);
/* Takes NULL. It is freed once no thread is attached and no event of it is open. */
void pmupipe_profiler_destroy(struct pmupipe_profiler *profiler);
/* Copies @instrument. -EBUSY: the profiler has events. -ENOSPC: it has 16 instruments. */
int pmupipe_profiler_add_instrument(struct pmupipe_profiler *profiler,
				    const struct pmupipe_instrument *instrument);
/*
 * Makes it the calling thread's profiler, for the spans that begin from now. NULL
 * detaches. A forked child starts detached, and must not use its parent's.
 */
int pmupipe_profiler_attach(struct pmupipe_profiler *profiler);
/* The event of an open span of the calling thread. NULL if it has no profiler. */
const struct pmupipe_profiler_event *pmupipe_span_event(uint64_t span);

/*
 * Lists the events in the order in which they began: NULL past the last. They
 * last until they are cleared. Read no open event of another thread.
 */
const struct pmupipe_profiler_event *pmupipe_profiler_event_at(struct pmupipe_profiler *profiler,
							       size_t index);
/* The spans that it did not keep, beyond its 4,194,304 events or for want of memory. */
uint64_t pmupipe_profiler_dropped(struct pmupipe_profiler *profiler);
/* A line for each event, indented below its parent. */
int pmupipe_profiler_print(struct pmupipe_profiler *profiler, FILE *out);
/* Forgets the events. -EBUSY: one is open. */
int pmupipe_profiler_clear(struct pmupipe_profiler *profiler);

/* The rest is for the macros alone. This points to zero while nobody wants spans. */
extern const uint64_t *pmupipe_span_wanted;
/* @site starts as NULL, and always comes with the same @name. */
uint64_t pmupipe_span_begin_at(const struct pmupipe_span_handle **site, const char *name);
/* Like that, it knows the span to be over if its caller's stack frame is left. */
uint64_t pmupipe_span_begin_scoped(const char *name);
/* Always 1, for programs whose macros were those of version 0.1. */
extern uint64_t pmupipe_span_gate;

static inline void pmupipe_end_scope_(const uint64_t *span)
{
	if (__builtin_expect(*span != 0, 0))
		pmupipe_span_end(*span);
}

/* Only a literal is sure to be the same each time: inlining makes other things constant. */
#define PMUPIPE_BEGIN_(name, spelling) __extension__({					\
	static const struct pmupipe_span_handle *pmupipe_site_;				\
											\
	(spelling)[0] == '"' && __builtin_constant_p(name) ?				\
	pmupipe_span_begin_at(&pmupipe_site_, name) : pmupipe_span_begin_scoped(name);	\
})
#define PMUPIPE_IS_WANTED_()								\
	(__atomic_load_n(__atomic_load_n(&pmupipe_span_wanted, __ATOMIC_RELAXED),	\
			 __ATOMIC_RELAXED) != 0)
#define PMUPIPE_SCOPE_NAME_(number)	pmupipe_scope_##number
#define PMUPIPE_SCOPED_(begin, number)							\
	const uint64_t PMUPIPE_SCOPE_NAME_(number)					\
	__attribute__((cleanup(pmupipe_end_scope_), unused)) =				\
	__builtin_expect(PMUPIPE_IS_WANTED_(), 0) ? (begin) : 0

#ifdef __cplusplus
}
#endif

#endif
