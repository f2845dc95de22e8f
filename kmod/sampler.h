/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUPIPE_SAMPLER_H
#define PMUPIPE_SAMPLER_H

#include <linux/hrtimer.h>

#include "journal.h"
#include "selection.h"

/*
 * One capture on one CPU. It is only touched on that CPU with interrupts off
 * or, while the CPU is offline, by whoever holds the capture's lock. That is
 * what gives the ring one writer without a lock.
 */
struct pmupipe_sampler {
	struct hrtimer timer;
	struct pmupipe_journal journal;
	u64 next_tick_ns;	/* monotonic: the first grid point not accounted for */
	u64 read_at_ns;		/* raw: the last reading of the counters */
	u64 due;		/* ticks by the clock alone, up to due_at_ns */
	u64 due_at_ns;		/* monotonic */
	unsigned int cpu;
};

void pmupipe_sampler_init(struct pmupipe_sampler *sampler, unsigned int cpu,
			  struct pmupipe_ring *ring);

/* These need the CPU hotplug lock, and may be called on any CPU. */
bool pmupipe_sampler_can_start(struct pmupipe_sampler *sampler);
void pmupipe_sampler_start(struct pmupipe_sampler *sampler,
			   const struct pmupipe_selection *selection, bool resume);
void pmupipe_sampler_stop(struct pmupipe_sampler *sampler, enum pmupipe_state_reason reason);
void pmupipe_sampler_stats(struct pmupipe_sampler *sampler, struct pmupipe_ioc_stats *stats);

/* For a started sampler, from its CPU's hotplug callbacks. */
void pmupipe_sampler_offline(struct pmupipe_sampler *sampler);
void pmupipe_sampler_online(struct pmupipe_sampler *sampler);

#endif
