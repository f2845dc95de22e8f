// SPDX-License-Identifier: MIT
/* A row for each sample. The cell of an event that was not counted is empty. */
#include <inttypes.h>

#include "output/export.h"
#include "util/memory.h"
#include "util/text.h"

struct cell {
	uint64_t delta;
	bool counted;
	uint64_t counted_ns;
	uint64_t waiting_ns;
};

static void put_times(const struct description *description, const struct pmupipe_ring_item *item,
		      struct cell *cells, FILE *out)
{
	for (unsigned int i = 0; item->turns && i < item->turns->nr; i++) {
		const struct pmupipe_turn_times *times = &item->turns->events[i];
		int index = description_event(description, item->sample.cpu, times->uid);

		if (index == NO_EVENT)
			continue;
		cells[index].counted_ns = times->counted_ns;
		cells[index].waiting_ns = times->waiting_ns;
	}
	for (size_t i = 0; i < description->nr_events; i++) {
		if (!item->turns && cells[i].counted)
			cells[i].counted_ns = item->sample.interval_ns;
		fprintf(out, ",%" PRIu64 ",%" PRIu64, cells[i].counted_ns, cells[i].waiting_ns);
	}
}

static void put_row(const struct description *description, struct pmupipe_ring_item *item,
		    struct cell *cells, FILE *out)
{
	const struct pmupipe_sample *sample = &item->sample;
	uint64_t delta;
	uint16_t uid;

	memset(cells, 0, description->nr_events * sizeof(*cells));
	while (pmupipe_get_pair(&item->packet, &uid, &delta)) {
		int index = description_event(description, sample->cpu, uid);

		if (index != NO_EVENT)
			cells[index] = (struct cell) { delta, true };
	}

	fprintf(out, "%" PRIu64 ",%u,", sample->timestamp_ns, sample->cpu);
	/* It is unknown after a hole in the file. */
	if (sample->interval_ns)
		fprintf(out, "%" PRIu64, sample->interval_ns);
	fprintf(out, ",%" PRIu64 ",%" PRIu64, sample->lost, sample->missed);
	for (size_t i = 0; i < description->nr_events; i++) {
		fputc(',', out);
		if (cells[i].counted)
			fprintf(out, "%" PRIu64, cells[i].delta);
	}
}

bool export_csv_samples(struct capture *capture, FILE *out)
{
	const struct description *description = &capture->description;
	struct cell *cells = zeroed(description->nr_events, sizeof(*cells));
	bool multiplexed = capture_is_multiplexed(capture), has_rows = false;
	struct item item;

	fputs("timestamp_ns,cpu,interval_ns,lost,missed", out);
	for (size_t i = 0; i < description->nr_events; i++) {
		fputc(',', out);
		put_csv_field(out, description->events[i].name);
	}
	for (size_t i = 0; multiplexed && i < description->nr_events; i++) {
		put_csv_column(out, "counted_ns", description->events[i].name);
		put_csv_column(out, "waiting_ns", description->events[i].name);
	}
	fputc('\n', out);

	while (capture_next(capture, &item)) {
		if (item.kind != ITEM_RING || item.ring.kind != PMUPIPE_RING_SAMPLE)
			continue;
		put_row(description, &item.ring, cells, out);
		if (multiplexed)
			put_times(description, &item.ring, cells, out);
		fputc('\n', out);
		has_rows = true;
	}
	free(cells);
	return has_rows;
}
