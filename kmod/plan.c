// SPDX-License-Identifier: GPL-2.0-only
/*
 * Divides one CPU's events into sets that fit. perf does not say how many
 * counters are free, nor for which events, so each set is found by trial.
 */
#include "plan.h"

static u64 members_of(const struct pmupipe_counters *counters, unsigned int group)
{
	u64 members = 0;
	unsigned int i;

	for (i = 0; i < counters->nr; i++)
		if (counters->counter[i].event && counters->counter[i].group == group)
			members |= BIT_ULL(i);
	return members;
}

/* Adds to the running @set each group among @candidates that fits, and returns it. */
static u64 fill_set(struct pmupipe_counters *counters, u64 set, u64 candidates)
{
	while (candidates) {
		u64 group = members_of(counters, counters->counter[__ffs64(candidates)].group);

		candidates &= ~group;
		if (!pmupipe_counters_enable(counters, set | group)) {
			set |= group;
			continue;
		}
		pmupipe_counters_disable(counters, group);
		/* The group may have outranked some of these. */
		pmupipe_counters_enable(counters, set);
	}
	return set;
}

/* Returns the events for which no set has room. */
static u64 find_sets(struct pmupipe_counters *counters, u64 always, u64 grouped)
{
	u64 set, todo = grouped;

	pmupipe_counters_disable(counters, grouped);
	while (todo) {
		set = fill_set(counters, always, todo);
		if (set == always)
			break;
		/* A spare counter would be granted to someone who loses it a turn later. */
		set = fill_set(counters, set, grouped & ~todo);
		pmupipe_counters_disable(counters, set & grouped);
		counters->sets[counters->nr_sets++] = set;
		todo &= ~set;
	}
	return todo;
}

static int make_plan(struct pmupipe_counters *counters)
{
	u64 all = 0, always = members_of(counters, 0), left_out = 0;
	unsigned int i;

	for (i = 0; i < counters->nr; i++)
		if (counters->counter[i].event)
			all |= BIT_ULL(i);

	if (all != always && pmupipe_counters_enable(counters, all))
		left_out = find_sets(counters, always, all & ~always);
	counters->planned = all & ~left_out;
	if (!counters->nr_sets)
		counters->sets[counters->nr_sets++] = counters->planned;
	return left_out ? -ENOSPC : 0;
}

/*
 * Enables as much of the current set as fits, for an online CPU. The plan is made
 * once, while the events are the youngest and can evict no other pinned event. A
 * new one after hotplug could take what another capture is about to ask back.
 */
int pmupipe_plan_enable(struct pmupipe_counters *counters)
{
	int err = counters->nr_sets ? 0 : make_plan(counters);

	return pmupipe_counters_enable(counters, counters->sets[counters->set]) ?: err;
}
