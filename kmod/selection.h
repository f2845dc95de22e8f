/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUPIPE_SELECTION_H
#define PMUPIPE_SELECTION_H

#include <linux/cpumask.h>
#include <linux/rwsem.h>

#include "counters.h"

/* What to sample, where and how often, with the counters that do it. */
struct pmupipe_selection {
	u64 period_ns;
	u32 generation;
	u32 nr_events;
	bool multiplexed;	/* some CPU had several sets when it came into force */
	struct pmupipe_ioc_event events[PMUPIPE_MAX_EVENTS];
	bool skips_idle;
	u32 nr_triggers;
	struct pmupipe_ioc_trigger triggers[PMUPIPE_MAX_TRIGGERS];
	struct cpumask cpus;
	struct pmupipe_counters *counters[];	/* by CPU number */
};

/*
 * perf ranks pinned events by age. Were two selections to change at once, the
 * older could take back counters that the younger had just been promised. So
 * could multiplexing, which holds this for reading while it changes sets.
 */
extern struct rw_semaphore pmupipe_select_lock;

struct pmupipe_selection *pmupipe_selection_alloc(void);
int pmupipe_selection_validate(const struct pmupipe_selection *selection);

/* These take NULL for nothing selected, and need the CPU hotplug lock. */
int pmupipe_selection_prepare(struct pmupipe_selection *selection);
int pmupipe_selection_enable(struct pmupipe_selection *selection);
void pmupipe_selection_disable(struct pmupipe_selection *selection);
void pmupipe_selection_free(struct pmupipe_selection *selection);

static inline const struct cpumask *pmupipe_selection_cpus(const struct pmupipe_selection *sel)
{
	return sel ? &sel->cpus : cpu_none_mask;
}

#endif
