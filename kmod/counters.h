/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUPIPE_COUNTERS_H
#define PMUPIPE_COUNTERS_H

#include <linux/bitops.h>
#include <linux/perf_event.h>

#include "pmupipe_ioctl.h"
#include "pmupipe_packet.h"
#include "registers.h"

struct pmupipe_counter {
	struct perf_event *event;	/* NULL if the CPU lacks it or is offline */
	struct pmupipe_counter *next;	/* in the chain */
	u64 seen;			/* the event's count at the last read */
	u64 sent;			/* how much of that is in packets, or is not to be */
	u8 flags;
	u8 group;			/* 0 if it may not take turns */
	u16 code;
	u16 uid;
	u16 skipped_pmus;
};

/* The events of a selection on one CPU. Bit n of a mask is counter[n]. */
struct pmupipe_counters {
	u64 counted;
	u64 chained;		/* those of the last reading, if their registers can be read */
	u64 unsent;		/* those read since the last packet */
	u64 unsent_bits;	/* their deltas ORed: says whether one is wide */
	struct pmupipe_counter *chain;	/* is quicker to walk than a mask */
	u32 pair_bytes;		/* of @pairs, which hold the chain's unsent deltas */
	bool plain;		/* the registers can be read directly */
	bool wraps_unnoticed;	/* there is no overflow interrupt */
	u64 served;		/* counted, or out of turn and not known to be lost */
	u64 waiting;		/* those of @served whose turn it is not; 0 between turns */
	unsigned int cpu;
	unsigned int nr;

	bool rotates;		/* a thread changes the set */
	unsigned int set;	/* the one that is enabled */
	unsigned int nr_sets;	/* 0 until the plan is made */
	u64 planned;		/* in any set */
	u64 *sets;		/* room for @nr, behind @counter */

	struct pmupipe_pkt_pair pairs[PMUPIPE_MAX_EVENTS];
	struct pmupipe_counter counter[];
};

/* These sleep, and need the CPU hotplug lock unless the caller is the multiplexing thread. */
struct pmupipe_counters *pmupipe_counters_alloc(unsigned int cpu,
						const struct pmupipe_ioc_event *events,
						unsigned int nr);
void pmupipe_counters_free(struct pmupipe_counters *counters);
int pmupipe_counters_create_events(struct pmupipe_counters *counters);
void pmupipe_counters_release_events(struct pmupipe_counters *counters);
int pmupipe_counters_enable(struct pmupipe_counters *counters, u64 mask);
void pmupipe_counters_disable(struct pmupipe_counters *counters, u64 mask);

/*
 * For an event that has been active. The driver stops it when it takes its counter
 * away, and for deep idle, where it stays active but its register means nothing.
 */
static inline bool pmupipe_event_runs(const struct perf_event *event)
{
	return !(event->hw.state & PERF_HES_STOPPED);
}

/* These run on the counters' CPU with interrupts off. */
void pmupipe_counters_begin(struct pmupipe_counters *counters);
void pmupipe_counters_join(struct pmupipe_counters *counters);
void pmupipe_counters_read_slowly(struct pmupipe_counters *counters);

static __always_inline u64 pmupipe_unsent(const struct pmupipe_counter *counter)
{
	return counter->seen - counter->sent;
}

/* Returns the counter's unsent delta. */
static __always_inline u64 pmupipe_counter_advance(struct pmupipe_counter *counter, u64 count)
{
	counter->seen = count;
	return pmupipe_unsent(counter);
}

/*
 * False unless the counted events are those of the last reading, and each one's
 * register could be read. Some may have been, and the slow way must follow.
 */
static __always_inline bool pmupipe_counters_read(struct pmupipe_counters *counters)
{
	struct pmupipe_counter *counter = counters->chain;
	struct pmupipe_pkt_pair *pair = counters->pairs;
	u64 count, bits = counters->unsent_bits;

	if (unlikely(counters->counted != counters->chained || !counter))
		return false;
	do {
		struct pmupipe_counter *next = counter->next;
		struct perf_event *event = counter->event;
		u64 delta;

		if (unlikely(!pmupipe_event_runs(event) || !pmupipe_peek_count(event, &count)))
			return false;
		delta = pmupipe_counter_advance(counter, count);
		(pair++)->delta = delta;
		bits |= delta;
		counter = next;
	} while (counter);
	counters->unsent |= counters->chained;
	counters->unsent_bits = bits;
	return true;
}

/* Whether @pairs are just what a packet must hold. */
static inline bool pmupipe_counters_pairs_ready(const struct pmupipe_counters *counters)
{
	return !((counters->unsent ^ counters->chained) | upper_32_bits(counters->unsent_bits));
}

/* Once pairs that were ready are in a sample. */
static __always_inline void pmupipe_counters_chain_sent(struct pmupipe_counters *counters)
{
	struct pmupipe_counter *counter;

	for (counter = counters->chain; counter; counter = counter->next)
		counter->sent = counter->seen;
	counters->unsent = 0;
	counters->unsent_bits = 0;
}

#endif
