/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUPIPE_COUNTERS_H
#define PMUPIPE_COUNTERS_H

#include <linux/bitops.h>
#include <linux/perf_event.h>

#include "pmupipe_ioctl.h"
#include "registers.h"

struct pmupipe_counter {
	struct perf_event *event;	/* NULL if the CPU lacks it or is offline */
	u64 seen;			/* the event's count at the last read */
	u64 unsent;			/* counted, but in no packet yet */
	bool plain;			/* its register can be read directly */
	u8 flags;
	u8 group;			/* 0 if it may not take turns */
	u16 code;
	u16 uid;
};

/* The events of a selection on one CPU. Bit n of a mask is counter[n]. */
struct pmupipe_counters {
	u64 counted;
	u64 unsent;		/* those read since the last packet */
	u64 unsent_bits;	/* their deltas ORed: says whether one is wide */
	u64 served;		/* counted, or out of turn and not known to be lost */
	u64 waiting;		/* those of @served whose turn it is not; 0 between turns */
	unsigned int cpu;
	unsigned int nr;

	bool rotates;		/* a rotor changes the set */
	unsigned int set;	/* the one that is enabled */
	unsigned int nr_sets;	/* 0 until the plan is made */
	u64 planned;		/* in any set */
	u64 *sets;		/* room for @nr; behind @counter, whose offset must stay small */

	struct pmupipe_counter counter[];
};

/* These sleep, and need the CPU hotplug lock unless the caller is the rotor. */
struct pmupipe_counters *pmupipe_counters_alloc(unsigned int cpu,
						const struct pmupipe_ioc_event *events,
						unsigned int nr);
void pmupipe_counters_free(struct pmupipe_counters *counters);
int pmupipe_counters_create_events(struct pmupipe_counters *counters);
void pmupipe_counters_release_events(struct pmupipe_counters *counters);
int pmupipe_counters_enable(struct pmupipe_counters *counters, u64 mask);
void pmupipe_counters_disable(struct pmupipe_counters *counters, u64 mask);

/* An event that is stopped for deep idle stays active, but its register means nothing. */
static inline bool pmupipe_event_runs(const struct perf_event *event)
{
	return event->state == PERF_EVENT_STATE_ACTIVE && !(event->hw.state & PERF_HES_STOPPED);
}

/* These run on the counters' CPU with interrupts off. */
void pmupipe_counters_begin(struct pmupipe_counters *counters);
void pmupipe_counters_join(struct pmupipe_counters *counters);
u64 pmupipe_counters_ask_perf(struct pmupipe_counters *counters, struct pmupipe_counter *counter);

static __always_inline void pmupipe_counters_read(struct pmupipe_counters *counters)
{
	u64 todo, bits = counters->unsent_bits;

	counters->unsent |= counters->counted;
	for (todo = counters->counted; todo; todo &= todo - 1) {
		struct pmupipe_counter *counter = &counters->counter[__ffs64(todo)];
		struct perf_event *event = counter->event;
		u64 count;

		if (unlikely(!counter->plain || !pmupipe_event_runs(event) ||
			     !pmupipe_peek_count(event, &count)))
			count = pmupipe_counters_ask_perf(counters, counter);
		counter->unsent += count - counter->seen;
		counter->seen = count;
		bits |= counter->unsent;
	}
	counters->unsent_bits = bits;
}

#endif
