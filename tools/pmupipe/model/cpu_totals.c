// SPDX-License-Identifier: MIT
#include <sys/param.h>

#include "cpu_totals.h"
#include "util/memory.h"

void cpu_totals_init(struct cpu_totals *totals, const struct description *description)
{
	*totals = (struct cpu_totals) {
		.description = description,
		.by_cpu = zeroed(PMUPIPE_MAX_CPUS, sizeof(struct cpu_total *)),
	};
}

void cpu_totals_free(struct cpu_totals *totals)
{
	for (unsigned int cpu = 0; cpu < totals->end_cpu; cpu++)
		free(totals->by_cpu[cpu]);
	free(totals->by_cpu);
}

static struct cpu_total *new_total(const struct description *description, unsigned int cpu)
{
	struct cpu_total *total;

	total = zeroed(1, sizeof(*total) + description->nr_events * sizeof(*total->events));
	total->cpu = cpu;
	return total;
}

static void add_turns(const struct description *description, struct cpu_total *total,
		      const struct pmupipe_turns *turns)
{
	for (unsigned int i = 0; i < turns->nr; i++) {
		const struct pmupipe_turn_times *times = &turns->events[i];
		int index = description_event(description, total->cpu, times->uid);

		if (index == NO_EVENT)
			continue;
		total->events[index].counted_ns += times->counted_ns;
		total->events[index].turns.counted_ns += (double)times->counted_ns;
		total->events[index].turns.waiting_ns += (double)times->waiting_ns;
	}
}

static void add_sample(struct cpu_totals *totals, struct cpu_total *total,
		       const struct pmupipe_ring_item *item)
{
	const struct pmupipe_sample *sample = &item->sample;
	uint64_t start_ns = sample->timestamp_ns - sample->interval_ns, delta;
	struct pmupipe_packet pairs = item->packet;
	uint16_t uid;

	totals->start_ns = totals->end_ns ? MIN(totals->start_ns, start_ns) : start_ns;
	totals->end_ns = MAX(totals->end_ns, sample->timestamp_ns);
	total->sampled_ns += sample->interval_ns;

	while (pmupipe_get_pair(&pairs, &uid, &delta)) {
		int index = description_event(totals->description, total->cpu, uid);

		if (index == NO_EVENT)
			continue;
		total->events[index].counted = true;
		total->events[index].count += delta;
		if (item->turns)
			total->events[index].turns.count += (double)delta;
		else if (!total->events[index].dropped)
			total->events[index].counted_ns += sample->interval_ns;
	}
	if (item->turns)
		add_turns(totals->description, total, item->turns);
}

static void add_gap(struct cpu_total *total, const struct pmupipe_ring_item *gap)
{
	if (gap->why == PMUPIPE_GAP_IDLE)
		total->slept += gap->ticks;
	else
		*(gap->why == PMUPIPE_GAP_LOST ? &total->lost : &total->missed) += gap->ticks;
	if (gap->why == PMUPIPE_GAP_THROTTLED)
		total->throttled += gap->ticks;
}

static void set_dropped(const struct cpu_totals *totals, struct cpu_total *total, bool dropped)
{
	for (size_t i = 0; i < totals->description->nr_events; i++)
		total->events[i].dropped = dropped;
}

static void add_state(struct cpu_totals *totals, struct cpu_total *total, const struct item *item)
{
	struct pmupipe_reader uids = item->ring.packet.body;

	totals->min_period_ns = MIN(totals->min_period_ns ?: UINT64_MAX, item->period_ns);
	totals->max_period_ns = MAX(totals->max_period_ns, item->period_ns);

	/* An offline CPU runs nothing, so whatever sample follows has missed no count. */
	if (item->ring.why == PMUPIPE_STATE_OFFLINE)
		return;
	set_dropped(totals, total, true);
	while (pmupipe_left(&uids)) {
		int index = description_event(totals->description, total->cpu,
					      pmupipe_get_u16(&uids));

		if (index != NO_EVENT)
			total->events[index].dropped = false;
	}
}

void cpu_totals_add(struct cpu_totals *totals, const struct item *item)
{
	struct cpu_total *total;
	unsigned int cpu;

	if (item->kind != ITEM_RING || item->excluded)
		return;

	cpu = item->ring.sample.cpu;
	if (!totals->by_cpu[cpu]) {
		totals->by_cpu[cpu] = new_total(totals->description, cpu);
		totals->end_cpu = MAX(totals->end_cpu, cpu + 1);
	}
	total = totals->by_cpu[cpu];
	if (item->after_hole)
		set_dropped(totals, total, false);

	total->samples += item->ring.kind == PMUPIPE_RING_SAMPLE ? 1 + item->more_samples : 0;
	if (item->ring.kind == PMUPIPE_RING_SAMPLE)
		add_sample(totals, total, &item->ring);
	else if (item->ring.kind == PMUPIPE_RING_GAP)
		add_gap(total, &item->ring);
	else if (item->ring.kind == PMUPIPE_RING_STATE)
		add_state(totals, total, item);
}

const struct cpu_total *cpu_totals_from(const struct cpu_totals *totals, unsigned int cpu)
{
	for (; cpu < totals->end_cpu; cpu++)
		if (totals->by_cpu[cpu])
			return totals->by_cpu[cpu];
	return NULL;
}

void cpu_totals_sum(const struct cpu_totals *totals, struct cpu_total *sum)
{
	for_each_cpu_total(total, totals) {
		sum->samples += total->samples;
		sum->lost += total->lost;
		sum->missed += total->missed;
		sum->slept += total->slept;
		sum->throttled += total->throttled;
	}
}

struct figure event_total_figure(const struct event_total *event, uint64_t time_ns)
{
	struct figure figure = {
		.counted = event->counted,
		.raw = event->count,
		.total = event->count,
		.whole = (double)time_ns,
		.counted_part = (double)event->counted_ns,
		.scaled_part = (double)event->counted_ns,
	};

	figure_scale(&figure, &event->turns);
	return figure;
}

struct figure cpu_totals_figure(const struct cpu_totals *totals, const struct cpu_total *total,
				size_t event)
{
	struct figure sum = {};

	if (total)
		return event_total_figure(&total->events[event], total->sampled_ns);
	for_each_cpu_total(one, totals)
		figure_add(&sum, event_total_figure(&one->events[event], one->sampled_ns));
	return sum;
}
