/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUPIPE_SAMPLER_H
#define PMUPIPE_SAMPLER_H

#include <linux/hrtimer.h>
#include <linux/timekeeping.h>

#include "clock.h"
#include "comm_cache.h"
#include "throttle.h"
#include "trigger.h"
#include "viewer.h"

/*
 * One capture on one CPU. It is only touched on that CPU with interrupts off
 * or, while the CPU is offline, by whoever holds the capture's lock. That is
 * what gives the ring one writer without a lock.
 */
struct pmupipe_sampler {
	struct hrtimer timer;
	struct pmupipe_writer writer;
	u64 next_tick_ns;	/* monotonic: the first grid point not accounted for */
	u64 read_at_ns;		/* raw: the last reading of the counters */
	u64 to_monotonic_ns;	/* what to add to a raw time, as of the last slow tick */
	u64 prompt_ns;		/* a tick that seems less late needs no account */
	struct pmupipe_clock *clock;		/* these two are its CPU's */
	struct pmupipe_throttle *throttle;
	u64 due;		/* ticks by the clock alone, up to due_at_ns */
	u64 due_at_ns;		/* monotonic */
	u64 session;		/* new at each start; with PMUPIPE_EPOCH_MULTIPLEXED */
	struct pmupipe_comm_cache *comm_cache;	/* of this session; NULL without switches */
	bool records_switches;		/* it has a comm cache, and its timer is armed */
	u32 details;			/* PMUPIPE_SWITCHES_*, of this session */
	struct pmupipe_viewer viewer;	/* a copy of the tracker's */
	unsigned long faults;	/* of the task that runs, when it came or they were last sent */
	unsigned long major_faults;
	bool skips_idle;
	bool asleep;		/* its timer waits for the CPU to leave idle */
	unsigned int cpu;
	struct task_struct *mux_thread;	/* or NULL; under the CPU hotplug lock instead */
	struct pmupipe_triggers triggers;
	struct hrtimer wrap_timer;	/* stands in for a missing overflow interrupt */
};

/* What a sampler does from one start to the next stop. */
struct pmupipe_session {
	const struct pmupipe_selection *selection;
	struct pmupipe_comm_cache *comm_cache;
	struct pmupipe_trigger_state *trigger_state;
	u32 details;
	struct pmupipe_viewer viewer;
	u64 number;
	bool resume;	/* the ticks since the same selection was stopped are missed */
};

void pmupipe_sampler_init(struct pmupipe_sampler *sampler, unsigned int cpu,
			  struct pmupipe_ring *ring);

/* These need the CPU hotplug lock, and may be called on any CPU. */
bool pmupipe_sampler_can_start(struct pmupipe_sampler *sampler);
void pmupipe_sampler_start(struct pmupipe_sampler *sampler, const struct pmupipe_session *session);
void pmupipe_sampler_stop(struct pmupipe_sampler *sampler, enum pmupipe_state_reason reason);
void pmupipe_sampler_stats(struct pmupipe_sampler *sampler, struct pmupipe_ioc_stats *stats);
/* For a started sampler whose CPU is online. */
void pmupipe_sampler_flush(struct pmupipe_sampler *sampler);

/* For a started sampler, from its CPU's hotplug callbacks. */
void pmupipe_sampler_offline(struct pmupipe_sampler *sampler);
void pmupipe_sampler_online(struct pmupipe_sampler *sampler);

/* For the multiplexing thread. Between the two, only events that are in both sets count. */
bool pmupipe_sampler_rotate_out(struct pmupipe_sampler *sampler, unsigned int next_set);
void pmupipe_sampler_rotate_in(struct pmupipe_sampler *sampler);

/* The rest runs on the sampler's CPU with interrupts off; these two, if it records switches. */
void pmupipe_sampler_switch(struct pmupipe_sampler *sampler, struct task_struct *prev,
			    struct task_struct *next, enum pmupipe_departure prev_state);
void pmupipe_sampler_describe(struct pmupipe_sampler *sampler, struct task_struct *task,
			      const char *comm, enum pmupipe_task_reason reason);

void pmupipe_sampler_wake(struct pmupipe_sampler *sampler);
void pmupipe_sampler_mark(struct pmupipe_sampler *sampler, struct task_struct *running);
void pmupipe_sampler_refresh_slowly(struct pmupipe_sampler *sampler);

static inline u64 pmupipe_sampler_served(const struct pmupipe_sampler *sampler)
{
	return sampler->writer.counters ? sampler->writer.counters->served : 0;
}

/* Reads the counters, if any run. The next sample sends what they have counted. */
static __always_inline void pmupipe_sampler_refresh(struct pmupipe_sampler *sampler)
{
	struct pmupipe_counters *counters = sampler->writer.counters;

	if (likely(counters) && unlikely(!pmupipe_counters_read(counters)))
		pmupipe_sampler_refresh_slowly(sampler);
}

static __always_inline void pmupipe_sampler_read(struct pmupipe_sampler *sampler)
{
	pmupipe_sampler_refresh(sampler);
	/* Second, so that the throttle sees what the reading took. */
	sampler->read_at_ns = pmupipe_clock_read(sampler->clock);
}

/* With whatever can repeat without a tick, or a ring could fill with no place to cut it. */
static __always_inline void pmupipe_sampler_mark_if_due(struct pmupipe_sampler *sampler,
							struct task_struct *running)
{
	if (unlikely(sampler->writer.ring->wants_mark))
		pmupipe_sampler_mark(sampler, running);
}

static __always_inline bool pmupipe_sampler_has_faults(const struct pmupipe_sampler *sampler,
						       const struct task_struct *task)
{
	return task->min_flt + task->maj_flt != sampler->faults;
}

static __always_inline void pmupipe_sampler_note_faults(struct pmupipe_sampler *sampler,
							const struct task_struct *task)
{
	unsigned long major = task->maj_flt;

	sampler->faults = task->min_flt + major;
	sampler->major_faults = major;
}

/* With the wait that ends at @now_ns, which the scheduler adds only after the switch. */
static __always_inline u32 pmupipe_sampler_run_delay(const struct pmupipe_sampler *sampler,
						     const struct task_struct *task, u64 now_ns)
{
#ifdef CONFIG_SCHED_INFO
	u64 delay_ns = task->sched_info.run_delay, queued_ns = task->sched_info.last_queued;

	if (queued_ns)
		delay_ns += now_ns + sampler->clock->to_sched_clock_ns - queued_ns;
	return delay_ns >> PMUPIPE_RUN_DELAY_SHIFT;
#else
	return 0;
#endif
}

/*
 * The usual switch, without a call, so that it saves no registers. If it returns false,
 * it has at most read the counters, and pmupipe_sampler_switch() must follow.
 */
static __always_inline bool pmupipe_sampler_try_switch(struct pmupipe_sampler *sampler,
						       struct task_struct *prev,
						       struct task_struct *next,
						       enum pmupipe_departure prev_state)
{
	struct pmupipe_writer *writer = &sampler->writer;
	struct pmupipe_switch change;
	u64 now_ns;

	if (unlikely(pmupipe_sampler_has_faults(sampler, prev) ||
		     !pmupipe_counters_read(writer->counters) ||
		     !pmupipe_clock_peek(sampler->clock, &now_ns) ||
		     !pmupipe_writer_is_clear(writer) ||
		     !pmupipe_comm_cache_find(sampler->comm_cache, next,
					      pmupipe_sampler_run_delay(sampler, next, now_ns),
					      &change)))
		return false;
	pmupipe_writer_ready_switch(writer, now_ns, change, prev_state);
	sampler->read_at_ns = now_ns;
	pmupipe_sampler_note_faults(sampler, next);
	return true;
}

#endif
