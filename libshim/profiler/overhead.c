// SPDX-License-Identifier: MIT
#include <errno.h>

#include "process.h"
#include "ring.h"

/* The first round takes slow paths, and an interrupt may spoil another. */
#define ROUNDS		3
/* The difference between two loops leaves out what comes before and after. */
#define FEW_TURNS	2
#define MORE_TURNS	4
/* The kernel draws a batch of random stack offsets after a number of calls that divides this. */
#define TURNS_FOR_MEAN	96
/* The macro takes up to three more in a caller that cannot keep its addresses in registers. */
#define MACRO_ALLOWANCE	1
#define SHORT_NAME	"x"
#define LONG_NAME	"123456789"

/* A program that does not call these need not link them. */
#pragma weak pmupipe_span_add
#pragma weak pmupipe_span_next

/* What the calling thread's way was last measured to cost, for each of the ways. */
static struct {
	uint64_t setup_serial;
	struct pmupipe_overhead overhead;
} known[PMUPIPE_WAY_PERF + 1];

__attribute__((noinline))
void pmupipe_read_for_pause(struct pmupipe_thread *thread, struct pmupipe_pause *pause)
{
	struct pmupipe_reading now;

	pause->counted = 0;
	if (!thread || !thread->overhead.nr || !thread->counters.way ||
	    thread->top == thread->frames ||
	    !pmupipe_thread_counters_read(&thread->counters, &now, false))
		return;
	pause->counted = now.counted;
	pause->epoch = now.epoch;
	for (unsigned int i = 0; i < thread->overhead.nr; i++)
		pause->counts[i] = now.values[thread->overhead.events[i].event];
}

static void discount_from(struct pmupipe_thread *thread, struct pmupipe_frame *frame,
			  unsigned int i, uint64_t count)
{
	for (; frame != thread->frames; frame--)
		frame->start.values[thread->overhead.events[i].event] += count;
}

static void discount(struct pmupipe_thread *thread, unsigned int i, uint64_t count)
{
	discount_from(thread, thread->top, i, count);
}

void pmupipe_discount_pause(struct pmupipe_thread *thread, const struct pmupipe_pause *pause)
{
	struct pmupipe_pause now = {};

	pmupipe_read_for_pause(thread, &now);
	for (unsigned int i = 0; now.counted && now.epoch == pause->epoch &&
	     i < thread->overhead.nr; i++)
		discount(thread, i, now.counts[i] - pause->counts[i] + thread->overhead.slow[i]);
}

void pmupipe_discount_span(struct pmupipe_thread *thread, enum pmupipe_span_entry entry)
{
	for (unsigned int i = 0; i < thread->overhead.nr; i++)
		discount(thread, i, entry < PMUPIPE_NR_ENTRIES ?
				    thread->overhead.events[i].around[entry] :
				    thread->overhead.calls[i].next[entry - PMUPIPE_ENTRY_NEXT]);
}

uint64_t pmupipe_sync_clock(struct pmupipe_thread *thread, struct pmupipe_frame *innermost)
{
	uint64_t now_ns = pmupipe_span_clock_sync(&thread->clock);

	for (unsigned int i = 0; i < thread->overhead.nr; i++)
		discount_from(thread, innermost, i, thread->overhead.sync[i]);
	return now_ns;
}

/* Loops of empty spans, as a program would write them. */
#define LOOP(name, statements)							\
	__attribute__((noinline)) static void name(const void *with, int turns)	\
	{									\
		do {								\
			statements;						\
			__asm__ volatile("");					\
		} while (--turns);						\
	}

typedef void loop_fn(const void *with, int turns);

/* Its site comes in a register. It has its path, so it needs no name. */
static __always_inline void like_the_macro(const struct pmupipe_span_handle **site)
{
	uint64_t span = PMUPIPE_IS_WANTED_() ? pmupipe_span_begin_at(site, NULL) : 0;

	if (span)
		pmupipe_span_end(span);
}

static __always_inline void span_with_trusted_end(const struct pmupipe_span_handle **site)
{
	uint64_t span = pmupipe_span_begin_at(site, NULL);

	pmupipe_self->clock.max_cycles = UINT64_MAX;
	pmupipe_span_end(span);
}

LOOP(no_spans, (void)0)
LOOP(at_site, like_the_macro((void *)with))
LOOP(by_text, pmupipe_span_end(pmupipe_span_begin(with)))
LOOP(interned, pmupipe_span_end(pmupipe_span_begin_interned(with)))
LOOP(linked, pmupipe_span_end(pmupipe_span_begin_on(with, NULL, 1)))
LOOP(adopted, PMUPIPE_ADOPT(with))
LOOP(slowly, pmupipe_self->last = NULL; like_the_macro((void *)with))
LOOP(synced, pmupipe_self->clock.max_cycles = 0; span_with_trusted_end((void *)with))
LOOP(unsynced, pmupipe_self->clock.max_cycles = UINT64_MAX; span_with_trusted_end((void *)with))
LOOP(values, pmupipe_span_add(with, 1))

static __always_inline void chain(uint64_t span, const void *name, int turns)
{
	do
		span = pmupipe_span_next(span, name);
	while (--turns);
	pmupipe_span_end(span);
}

static void next_spans(const void *path, int turns)
{
	const void *name = ((const struct pmupipe_path *)path)->name;

	chain(pmupipe_span_begin_interned(name), name, turns);
}

static void next_adoptions(const void *path, int turns)
{
	chain(pmupipe_span_adopt(path), ((const struct pmupipe_path *)path)->name, turns);
}

struct trial {
	struct pmupipe_thread *thread;
	uint64_t counted;	/* throughout */
};

/* The least that a span counts around @loop, or with nothing in it if that is NULL. */
static void count(struct trial *trial, loop_fn *loop, const void *with, int turns,
		  uint64_t least[PMUPIPE_MAX_OVERHEADS])
{
	struct pmupipe_thread *thread = trial->thread;
	size_t nr_events = thread->counters.setup.events.nr;

	memset(least, 0xff, PMUPIPE_MAX_OVERHEADS * sizeof(*least));
	for (int round = 0; round < ROUNDS; round++) {
		const uint64_t *counts;

		/* Its times mean nothing, so its clock need never be synced. */
		thread->clock.max_cycles = UINT64_MAX;
		*thread->head = 0;
		pmupipe_ring_write(thread, thread->packet, 0);
		if (loop) {
			PMUPIPE_SPAN("around");

			loop(with, turns);
		} else {
			PMUPIPE_SPAN("around");
		}
		counts = (const uint64_t *)thread->cursor - nr_events;
		trial->counted &= *thread->head && thread->counters.way ? counts[-1] : 0;
		for (unsigned int i = 0; trial->counted && i < thread->overhead.nr; i++)
			least[i] = MIN(least[i], counts[thread->overhead.events[i].event]);
	}
}

static uint32_t more_per(uint64_t more, uint64_t less, unsigned int nr)
{
	return more > less ? (more - less + nr / 2) / nr : 0;
}

static void count_turn(struct trial *trial, loop_fn *loop, const void *with, int turns,
		       uint64_t per_turn[PMUPIPE_MAX_OVERHEADS])
{
	uint64_t few[PMUPIPE_MAX_OVERHEADS];

	count(trial, loop, with, FEW_TURNS, few);
	count(trial, loop, with, FEW_TURNS + turns, per_turn);
	for (int i = 0; i < PMUPIPE_MAX_OVERHEADS; i++)
		per_turn[i] = more_per(per_turn[i], few[i], turns);
}

/* @path is within the span that count() makes. */
static void try_calls(struct trial *trial, struct pmupipe_overhead *overhead,
		      const struct pmupipe_path *path)
{
	int turns = trial->thread->counters.way == PMUPIPE_WAY_DIRECT ? MORE_TURNS : TURNS_FOR_MEAN;
	uint64_t next[2][PMUPIPE_MAX_OVERHEADS] = {}, value[PMUPIPE_MAX_OVERHEADS] = {};

	if (pmupipe_span_next) {
		count_turn(trial, next_spans, path, turns, next[0]);
		count_turn(trial, next_adoptions, path, turns, next[1]);
	}
	if (pmupipe_span_add)
		count_turn(trial, values, path->name, MORE_TURNS, value);
	for (unsigned int i = 0; i < overhead->nr; i++)
		overhead->calls[i] = (struct pmupipe_call_costs) {
			overhead->events[i].event, { next[0][i], next[1][i] }, value[i],
		};
}

static void run_trial(struct trial *trial, struct pmupipe_overhead *overhead)
{
	const void *name = pmupipe_intern(SHORT_NAME);
	const void *outer = pmupipe_find_path(&pmupipe_root_path,
					      pmupipe_name_text(pmupipe_intern("around")), NULL);
	const void *nested = pmupipe_find_path(outer, name, NULL);
	const void *elsewhere = pmupipe_find_path(&pmupipe_root_path, name, NULL);
	const struct {
		loop_fn *loop;
		const void *with;
	} entries[] = {
		[PMUPIPE_ENTRY_SITE] = { at_site, &nested },
		[PMUPIPE_ENTRY_OTHER_PARENT] = { at_site, &elsewhere },
		[PMUPIPE_ENTRY_TEXT] = { by_text, SHORT_NAME },
		[PMUPIPE_ENTRY_INTERNED] = { interned, name },
		[PMUPIPE_ENTRY_LINKED] = { linked, name },
		[PMUPIPE_ENTRY_ADOPTED] = { adopted, elsewhere },
		{ no_spans }, { by_text, LONG_NAME }, { slowly, &nested },
		{ synced, &nested }, { unsynced, &nested },
	};
	enum { NONE = PMUPIPE_NR_ENTRIES, LONG, SLOW, SYNCED, UNSYNCED };
	uint64_t counts[ARRAY_SIZE(entries)][PMUPIPE_MAX_OVERHEADS], empty[PMUPIPE_MAX_OVERHEADS];
	uint64_t mean[PMUPIPE_MAX_OVERHEADS] = {};

	count(trial, NULL, NULL, 0, empty);
	for (size_t entry = 0; entry < ARRAY_SIZE(entries); entry++)
		count_turn(trial, entries[entry].loop, entries[entry].with, MORE_TURNS,
			   counts[entry]);
	if (trial->thread->counters.way != PMUPIPE_WAY_DIRECT)
		count_turn(trial, at_site, &nested, TURNS_FOR_MEAN, mean);
	try_calls(trial, overhead, nested);

	for (unsigned int i = 0; i < overhead->nr; i++) {
		struct pmupipe_span_overhead *cost = &overhead->events[i];
		uint32_t now_and_then = more_per(mean[i], counts[PMUPIPE_ENTRY_SITE][i], 1);

		if (!(trial->counted >> cost->event & 1))
			overhead->nr = 0;
		cost->inside = empty[i] + now_and_then / 2;
		for (int entry = 0; entry < PMUPIPE_NR_ENTRIES; entry++)
			cost->around[entry] = more_per(counts[entry][i], counts[NONE][i], 1) +
					      now_and_then;
		cost->per_name_byte = more_per(counts[LONG][i], counts[PMUPIPE_ENTRY_TEXT][i],
					       strlen(LONG_NAME) - strlen(SHORT_NAME));
		cost->around[PMUPIPE_ENTRY_TEXT] -= MIN(cost->around[PMUPIPE_ENTRY_TEXT],
							cost->per_name_byte * strlen(SHORT_NAME));
		overhead->slow[i] = more_per(counts[SLOW][i], counts[PMUPIPE_ENTRY_SITE][i], 1);
		overhead->sync[i] = more_per(counts[SYNCED][i], counts[UNSYNCED][i], 1);
		if (!(trial->thread->counters.setup.events.events[cost->event].flags &
		      PMUPIPE_EVENT_EXCLUDE_USER)) {
			cost->around[PMUPIPE_ENTRY_SITE] += MACRO_ALLOWANCE;
			cost->around[PMUPIPE_ENTRY_OTHER_PARENT] += MACRO_ALLOWANCE;
		}
	}
}

/* Spans run as ever, but on a thread's state of their own, whose ring nobody reads. */
static void measure(struct pmupipe_thread *self, struct pmupipe_overhead *overhead)
{
	struct pmupipe_arena *arena = pmupipe_arena_create_local();
	struct trial trial = { pmupipe_thread_map(), UINT64_MAX };
	struct pmupipe_caller inside = { errno, PTHREAD_CANCEL_DISABLE };
	struct pmupipe_thread *thread = trial.thread;

	if (thread && arena && !pmupipe_arena_take_ring(arena)) {
		thread->is_trial = true;
		thread->is_wanted = true;
		thread->own_tid = self->own_tid;
		thread->state = &thread->joined_state;
		thread->clock = self->clock;
		thread->counters = self->counters;
		thread->overhead = *overhead;
		thread->arena = arena;
		pmupipe_ring_set(thread, arena->rings[0]);
		arena->taken[0] = false;

		pmupipe_self = thread;
		pmupipe_leave_slow_path(&inside);
		run_trial(&trial, overhead);
		pmupipe_enter_slow_path(&inside);
		pmupipe_self = self;
	} else {
		overhead->nr = 0;
	}
	if (thread)
		pmupipe_thread_unmap(thread);
	if (arena)
		pmupipe_arena_put(arena);
}

void pmupipe_overhead_measure(struct pmupipe_thread *thread)
{
	const struct pmupipe_span_setup *setup = &thread->counters.setup;
	enum pmupipe_span_way way = thread->counters.way;
	struct pmupipe_overhead overhead = {};
	struct pmupipe_reading now, after;

	/* A count that was taken in turns may hold any part of it. */
	if (!way || !pmupipe_thread_counters_read(&thread->counters, &now, false) ||
	    now.epoch & PMUPIPE_EPOCH_MULTIPLEXED)
		return;
	pmupipe_process_lock();
	if (known[way].setup_serial == thread->setup_serial)
		thread->overhead = known[way].overhead;
	pmupipe_process_unlock();
	if (thread->overhead.nr)
		return;

	for (unsigned int i = 0; i < setup->events.nr && overhead.nr < PMUPIPE_MAX_OVERHEADS; i++)
		if (setup->events.events[i].code == PMUPIPE_INST_RETIRED && now.counted >> i & 1)
			overhead.events[overhead.nr++].event = i;
	if (overhead.nr)
		measure(thread, &overhead);
	thread->overhead = overhead;
	pmupipe_process_lock();
	known[way].setup_serial = thread->setup_serial;
	known[way].overhead = overhead;
	pmupipe_process_unlock();

	if (!pmupipe_thread_counters_read(&thread->counters, &after, false) ||
	    after.epoch != now.epoch)
		return;
	for (unsigned int i = 0; i < overhead.nr; i++)
		thread->overhead.events[i].once = after.values[overhead.events[i].event] -
						  now.values[overhead.events[i].event];
}
