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
}

static void add_share(const struct slices *slices, struct slice *slice,
		      const struct pmupipe_ring_item *item, double share)
{
	struct pmupipe_packet pairs = item->packet;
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
