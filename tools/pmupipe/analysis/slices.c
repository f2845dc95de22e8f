// SPDX-License-Identifier: MIT
#include <math.h>
#include <sys/param.h>

#include "slices.h"
#include "util/memory.h"

/* 1, 2 or 5 times a power of ten. Returns 0 if none is as much as @least_ns. */
static uint64_t round_width(uint64_t least_ns)
{
	for (uint64_t decade = 1; decade <= UINT64_MAX / 10; decade *= 10)
		for (uint64_t step = 1; step <= 5; step = step * step + 1)
			if (step * decade >= least_ns)
				return step * decade;
	return 0;
}

void slices_init(struct slices *slices, const struct cpu_totals *totals)
{
	uint64_t length_ns = totals->end_ns - totals->start_ns;
	size_t nr_events = totals->description->nr_events;

	*slices = (struct slices) {
		.description = totals->description,
		.start_ns = totals->start_ns,
		/* Two periods, so that an ordinary sample is well within a slice's length. */
		.width_ns = round_width(MAX(length_ns / MAX_SLICES + 1, 2 * totals->max_period_ns)),
		.pools = zeroed(PMUPIPE_MAX_CPUS, sizeof(struct turn_pool *)),
	};
	for (; length_ns && slices->width_ns; slices->nr++) {
		struct slice *slice = &slices->slices[slices->nr];

		slice->length_ns = MIN(length_ns, slices->width_ns);
		length_ns -= slice->length_ns;
		slice->counts = zeroed(nr_events, sizeof(*slice->counts));
		for (size_t i = 0; i < nr_events; i++)
			slice->counts[i] = NAN;
	}
}

void slices_free(struct slices *slices)
{
	for (size_t i = 0; i < slices->nr; i++)
		free(slices->slices[i].counts);
	for (unsigned int cpu = 0; cpu < PMUPIPE_MAX_CPUS; cpu++)
		free(slices->pools[cpu]);
	free(slices->pools);
}

/* By event. */
static struct turn_pool *pools_of(const struct slices *slices, const struct slice *slice,
				  unsigned int cpu)
{
	size_t nr_events = slices->description->nr_events;

	if (!slices->pools[cpu])
		slices->pools[cpu] = zeroed(slices->nr * nr_events, sizeof(struct turn_pool));
	return slices->pools[cpu] + (slice - slices->slices) * nr_events;
}

static void add_share(const struct slices *slices, struct slice *slice,
		      const struct pmupipe_ring_item *item, double share)
{
	struct pmupipe_packet pairs = item->packet;
	struct turn_pool *pools = item->turns ? pools_of(slices, slice, item->sample.cpu) : NULL;
	uint64_t delta;
	uint16_t uid;

	slice->estimated |= item->sample.interval_ns > slices->width_ns;
	while (pmupipe_get_pair(&pairs, &uid, &delta)) {
		int index = description_event(slices->description, item->sample.cpu, uid);

		if (index == NO_EVENT)
			continue;
		if (isnan(slice->counts[index]))
			slice->counts[index] = 0;
		slice->counts[index] += share * (double)delta;
		if (pools)
			pools[index].count += share * (double)delta;
	}
	for (unsigned int i = 0; pools && i < item->turns->nr; i++) {
		const struct pmupipe_turn_times *times = &item->turns->events[i];
		int index = description_event(slices->description, item->sample.cpu, times->uid);

		if (index == NO_EVENT)
			continue;
		pools[index].counted_ns += share * (double)times->counted_ns;
		pools[index].waiting_ns += share * (double)times->waiting_ns;
	}
}

void slices_add(struct slices *slices, const struct item *item)
{
	const struct pmupipe_sample *sample = &item->ring.sample;
	uint64_t from_ns, to_ns;

	if (item->kind != ITEM_RING || item->ring.kind != PMUPIPE_RING_SAMPLE || !slices->nr)
		return;

	to_ns = sample->timestamp_ns - slices->start_ns;
	from_ns = to_ns - sample->interval_ns;
	for (size_t i = from_ns / slices->width_ns; i < slices->nr && from_ns < to_ns; i++) {
		uint64_t until_ns = MIN(to_ns, i * slices->width_ns + slices->slices[i].length_ns);

		add_share(slices, &slices->slices[i], &item->ring,
			  (double)(until_ns - from_ns) / (double)sample->interval_ns);
		from_ns = until_ns;
	}
}

static void scale_slice(struct slice *slice, const struct turn_pool *pools, size_t nr_events)
{
	for (size_t i = 0; i < nr_events; i++) {
		if (!pools[i].waiting_ns)
			continue;
		slice->scaled = true;
		/* Without one of the CPUs, the sum would look like a dip. */
		slice->counts[i] += pools[i].count * pools[i].waiting_ns /
				    (pools[i].counted_ns ?: NAN);
	}
}

void slices_finish(struct slices *slices)
{
	for (unsigned int cpu = 0; cpu < PMUPIPE_MAX_CPUS; cpu++)
		for (size_t i = 0; slices->pools[cpu] && i < slices->nr; i++)
			scale_slice(&slices->slices[i], pools_of(slices, &slices->slices[i], cpu),
				    slices->description->nr_events);
}
