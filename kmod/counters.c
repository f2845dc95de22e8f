// SPDX-License-Identifier: GPL-2.0-only
/* The life of one CPU's perf events. */
#include <linux/overflow.h>
#include <linux/slab.h>

#include "counters.h"
#include "pmu.h"

#define for_each_counter(pos, counters) \
	for (pos = (counters)->counter; pos < (counters)->counter + (counters)->nr; pos++)

struct pmupipe_counters *pmupipe_counters_alloc(unsigned int cpu,
						const struct pmupipe_ioc_event *events,
						unsigned int nr)
{
	struct pmupipe_counters *counters;
	size_t bytes = struct_size(counters, counter, nr);
	unsigned int i;

	counters = kzalloc_node(bytes + nr * sizeof(*counters->sets), GFP_KERNEL_ACCOUNT,
				cpu_to_node(cpu));
	if (!counters)
		return NULL;

	counters->cpu = cpu;
	counters->nr = nr;
	counters->sets = (void *)counters + bytes;
	for (i = 0; i < nr; i++) {
		counters->counter[i].flags = events[i].flags;
		counters->counter[i].group = events[i].group;
		counters->counter[i].code = events[i].code;
		counters->counter[i].skipped_pmus = events[i].skipped_pmus;
		counters->counter[i].uid = events[i].uid + cpu;
	}
	return counters;
}

void pmupipe_counters_free(struct pmupipe_counters *counters)
{
	if (counters)
		pmupipe_counters_release_events(counters);
	kfree(counters);
}

/* Leaves the events that it did create in place after an error. */
int pmupipe_counters_create_events(struct pmupipe_counters *counters)
{
	const struct pmupipe_pmu *pmu = pmupipe_pmu_of(counters->cpu);
	struct pmupipe_counter *counter;
	struct perf_event *event;
	unsigned int needed = 0;

	if (!pmu)
		return -ENODEV;

	counters->plain = pmu->is_pmuv3;
	counters->wraps_unnoticed = pmu->flags & PMUPIPE_PMU_NO_INTERRUPT;
	for_each_counter(counter, counters) {
		/* The PMU would accept the code, and count a plausible zero. */
		if (!pmupipe_can_count(pmu, counter->code) ||
		    counter->skipped_pmus & BIT(pmupipe_pmu_index(pmu)))
			continue;
		if (!counter->group && ++needed > arm_pmu_nr_counters(pmu->driver))
			return -ENOSPC;

		event = pmupipe_pmu_create_event(pmu, counters->cpu, counter->code, counter->flags);
		if (IS_ERR(event))
			return PTR_ERR(event);
		counter->event = event;
		counters->plain &= !(event->hw.flags & ARMPMU_EVT_64BIT);
	}
	return 0;
}

void pmupipe_counters_release_events(struct pmupipe_counters *counters)
{
	struct pmupipe_counter *counter;

	for_each_counter(counter, counters) {
		if (counter->event)
			perf_event_release_kernel(counter->event);
		counter->event = NULL;
	}
}

/* Enables as many of @mask as fit. */
int pmupipe_counters_enable(struct pmupipe_counters *counters, u64 mask)
{
	struct perf_event *event;
	u64 todo;

	for (todo = mask; todo; todo &= todo - 1) {
		event = counters->counter[__ffs64(todo)].event;
		if (event)
			perf_event_enable(event);
	}
	/* Without a free counter, the youngest silently enters the error state. */
	for (todo = mask; todo; todo &= todo - 1) {
		event = counters->counter[__ffs64(todo)].event;
		if (event && READ_ONCE(event->state) == PERF_EVENT_STATE_ERROR)
			return -ENOSPC;
	}
	return 0;
}

void pmupipe_counters_disable(struct pmupipe_counters *counters, u64 mask)
{
	struct perf_event *event;

	for (; mask; mask &= mask - 1) {
		event = counters->counter[__ffs64(mask)].event;
		if (event && READ_ONCE(event->state) > PERF_EVENT_STATE_OFF)
			perf_event_disable(event);
	}
}

/* The event's count, the slow way. One that is evicted or stopped keeps what it had by then. */
static u64 ask_perf(struct pmupipe_counters *counters, struct pmupipe_counter *counter)
{
	struct perf_event *event = counter->event;

	if (event->state != PERF_EVENT_STATE_ACTIVE) {
		counters->counted &= ~BIT_ULL(counter - counters->counter);
		counters->served &= ~BIT_ULL(counter - counters->counter);
	} else if (pmupipe_event_runs(event)) {
		event->pmu->read(event);
	}
	return local64_read(&event->count);
}

/* Reads the counted events whatever has become of them, and prepares for the quick way. */
void pmupipe_counters_read_slowly(struct pmupipe_counters *counters)
{
	struct pmupipe_counter **link = &counters->chain;
	struct pmupipe_pkt_pair *pair = counters->pairs;
	u64 todo = counters->counted;

	counters->unsent |= todo;
	counters->chained = todo;
	for (; todo; todo &= todo - 1, pair++) {
		struct pmupipe_counter *counter = &counters->counter[__ffs64(todo)];
		u64 delta = pmupipe_counter_advance(counter, ask_perf(counters, counter));

		counters->unsent_bits |= delta;
		*pair = (struct pmupipe_pkt_pair) { .uid = counter->uid, .delta = delta };
		*link = counter;
		link = &counter->next;
	}
	*link = NULL;
	counters->pair_bytes = (void *)pair - (void *)counters->pairs;
	if (!counters->plain) {
		counters->chain = NULL;
		counters->chained = 0;
		counters->pair_bytes = 0;
	}
}

/* Also counts, from now on, with the events of the current set that really run. */
void pmupipe_counters_join(struct pmupipe_counters *counters)
{
	u64 todo, set = counters->sets[counters->set];

	for (todo = set & ~counters->counted; todo; todo &= todo - 1) {
		struct pmupipe_counter *counter = &counters->counter[__ffs64(todo)];
		u64 unsent;

		if (!counter->event || counter->event->state != PERF_EVENT_STATE_ACTIVE)
			continue;
		unsent = pmupipe_unsent(counter);
		counter->seen = ask_perf(counters, counter);
		counter->sent = counter->seen - unsent;
		counters->counted |= BIT_ULL(__ffs64(todo));
	}
	/* An event that failed in its last turn is lost until it runs again. */
	counters->waiting = counters->served & ~set;
	counters->served = counters->counted | counters->waiting;
}

/* Starts afresh, except that unsent deltas stay. */
void pmupipe_counters_begin(struct pmupipe_counters *counters)
{
	counters->counted = 0;
	counters->served = counters->rotates ? counters->planned : 0;
	pmupipe_counters_join(counters);
}
