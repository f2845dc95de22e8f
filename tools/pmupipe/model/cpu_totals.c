// SPDX-License-Identifier: MIT
#include "cpu_totals.h"
#include "util/memory.h"

static struct cpu_total *total_of(struct cpu_totals *totals, unsigned int cpu)
{
	if (!totals->by_cpu[cpu]) {
		totals->by_cpu[cpu] = zeroed(1, sizeof(struct cpu_total));
		*totals->by_cpu[cpu] = (struct cpu_total) {
			cpu, description_core_type(totals->description, cpu),
			.usage = usage_new(totals->description),
		};
		totals->nr++;
		totals->end_cpu = MAX(totals->end_cpu, cpu + 1);
	}
	return totals->by_cpu[cpu];
}

void cpu_totals_add_cpu(struct cpu_totals *totals, unsigned int cpu, uint64_t period_ns)
{
	total_of(totals, cpu);
	totals->min_period_ns = MIN(totals->min_period_ns ?: UINT64_MAX, period_ns);
	totals->max_period_ns = MAX(totals->max_period_ns, period_ns);
}

void cpu_totals_add_slice(struct cpu_totals *totals, const struct slice *slice)
{
	total_of(totals, slice->cpu)->owned_ns[slice->owner.kind] += slice->end_ns -
								     slice->start_ns;
}

void cpu_totals_add_sample(struct cpu_totals *totals, const struct sample *sample)
{
	struct cpu_total *total = total_of(totals, sample->cpu);

	if (!totals->end_ns || sample->start_ns < totals->start_ns)
		totals->start_ns = sample->start_ns;
	totals->end_ns = MAX(totals->end_ns, sample->end_ns);
	total->samples += sample->nr_samples;
	usage_add_counts(total->usage, sample->events, sample->end_ns - sample->start_ns,
			 sample->is_multiplexed);
	/* That time says nothing of the rates. */
	for (size_t i = 0; sample->absent_ns && i < total->usage->nr_events; i++)
		if (sample->events[i].counted_ns)
			total->usage->events[i].pool.counted_ns -= (double)sample->absent_ns;
}

void cpu_totals_add_gap(struct cpu_totals *totals, const struct gap *gap)
{
	struct cpu_total *total = total_of(totals, gap->cpu);

	if (gap->cause == GAP_LOST_SWITCHES)
		totals->lost_switches += gap->count;
	else if (gap->cause == GAP_IDLE)
		total->slept += gap->count;
	else
		*(gap->cause == GAP_LOST ? &total->lost : &total->missed) += gap->count;
	if (gap->cause == GAP_THROTTLED)
		total->throttled += gap->count;
}

static struct scaled_count count_of(const struct cpu_totals *totals, const struct cpu_total *total,
				    size_t event)
{
	if (description_is_suspect(totals->description, event, total->core_type))
		return count_of_time(false, 0, 0, (double)total->usage->time_ns);
	return usage_count(total->usage, event);
}

void cpu_totals_clear(struct cpu_totals *totals, bool keeps_uncounted)
{
	for_each_cpu_total(total, totals) {
		struct usage *usage = total->usage;

		for (size_t i = 0; i < usage->nr_events; i++)
			if (!keeps_uncounted || count_of(totals, total, i).counted)
				usage->events[i] = (struct event_total) {};
		usage->time_ns = 0;
		*total = (struct cpu_total) { total->cpu, total->core_type, .usage = usage };
	}
	totals->lost_switches = 0;
}

void cpu_totals_free(struct cpu_totals *totals)
{
	for (unsigned int cpu = 0; cpu < totals->end_cpu; cpu++) {
		if (totals->by_cpu[cpu])
			free(totals->by_cpu[cpu]->usage);
		free(totals->by_cpu[cpu]);
	}
}

struct cpu_total *cpu_totals_from(const struct cpu_totals *totals, unsigned int cpu)
{
	for (; cpu < totals->end_cpu; cpu++)
		if (totals->by_cpu[cpu])
			return totals->by_cpu[cpu];
	return NULL;
}

struct cpu_total cpu_totals_sum(const struct cpu_totals *totals)
{
	struct cpu_total sum = {};

	for_each_cpu_total(total, totals) {
		sum.samples += total->samples;
		sum.lost += total->lost;
		sum.missed += total->missed;
		sum.slept += total->slept;
		sum.throttled += total->throttled;
	}
	return sum;
}

struct scaled_count cpu_totals_count(const struct cpu_totals *totals, const struct cpu_total *total,
				     size_t event)
{
	struct scaled_count sum = {};

	if (total)
		return count_of(totals, total, event);
	for_each_cpu_total(one, totals)
		count_add(&sum, count_of(totals, one, event));
	return sum;
}

uint64_t cpu_totals_time_ns(const struct cpu_totals *totals, size_t core_type)
{
	uint64_t time_ns = 0;

	for_each_cpu_total(total, totals)
		time_ns += cpu_is_of_type(total, core_type) ? total->usage->time_ns : 0;
	return time_ns;
}

uint64_t cpu_totals_owned_ns(const struct cpu_totals *totals, enum owner_kind kind)
{
	uint64_t time_ns = 0;

	for_each_cpu_total(total, totals)
		time_ns += total->owned_ns[kind];
	return time_ns;
}
