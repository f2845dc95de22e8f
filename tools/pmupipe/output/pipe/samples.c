// SPDX-License-Identifier: MIT
/* The samples as one plain client stream of the pipe protocol. */
#include <err.h>
#include <sys/param.h>

#include "codec/directory.h"
#include "codec/metadata.h"
#include "output/export.h"
#include "util/memory.h"

#define CPU_DEVICE_UID		1
/* A delta of 2^48 is a day of a fast core; only a corrupt one needs more packets. */
#define MAX_SPLIT_PACKETS	(1U << 16)

static void put_head(struct pmupipe_writer *writer, const struct description *description,
		     const struct pmupipe_directory *directory, size_t largest_packet)
{
	const struct pmupipe_metadata metadata = {
		.largest_packet = largest_packet,
		.info = PMUPIPE_OWN_INFO,
		.hardware = description->nr_cores ? description->cores[0].pmu : "",
		.software = "pmupipe " PMUPIPE_VERSION,
		.process = "pmupipe",
	};

	pmupipe_put_metadata(writer, &metadata);
	pmupipe_put_directory(writer, directory);
}

static void export_head(const struct description *description, FILE *out)
{
	struct pmupipe_dir_group cpu = { "CPU", CPU_DEVICE_UID, description->nr_cpus };
	struct pmupipe_dir_category pmu = {
		.name = "PMU",
		.counters = zeroed(description->nr_events, sizeof(*pmu.counters)),
		.nr_counters = MIN(description->nr_events, UINT16_MAX),
	};
	const struct pmupipe_directory directory = {
		.devices = &cpu,
		.nr_devices = !!pmu.nr_counters,
		.categories = &pmu,
		.nr_categories = !!pmu.nr_counters,
	};
	struct pmupipe_writer writer = {};
	size_t i;

	for (i = 0; i < pmu.nr_counters; i++)
		pmu.counters[i] = (struct pmupipe_dir_counter) {
			.name = description->events[i].name,
			.description = format("PMU event 0x%02x", description->events[i].code),
			.multiplier = 1,
			.uid = description->events[i].uid,
			.max_uid = description->events[i].uid + description->nr_cpus - 1,
			.device = CPU_DEVICE_UID,
		};

	/* Measured first. No sample is longer than the directory that lists its events. */
	put_head(&writer, description, &directory, 0);
	writer = (struct pmupipe_writer) { zeroed(writer.used, 1), writer.used };
	put_head(&writer, description, &directory, writer.size);
	fwrite(writer.data, 1, writer.used, out);

	free(writer.data);
	for (i = 0; i < pmu.nr_counters; i++)
		free((char *)pmu.counters[i].description);
	free(pmu.counters);
}

static uint64_t packets_needed(struct pmupipe_packet pairs)
{
	uint64_t delta, largest = 1;
	uint16_t uid;

	while (pmupipe_get_pair(&pairs, &uid, &delta))
		largest = MAX(largest, delta);
	return (largest - 1) / UINT32_MAX + 1;
}

/* Deltas that need more than 32 bits are shared evenly over the sample's interval. */
static void export_sample(const struct description *description,
			  const struct pmupipe_ring_item *item, struct pmupipe_writer *writer,
			  FILE *out)
{
	const struct pmupipe_sample *sample = &item->sample;
	uint64_t parts = packets_needed(item->packet), delta;
	uint16_t uid;

	if (parts > MAX_SPLIT_PACKETS) {
		warnx("left out a sample of CPU %u whose count is beyond 2^48", sample->cpu);
		return;
	}
	for (uint64_t later = parts; later--;) {
		struct pmupipe_packet pairs = item->packet;
		size_t body;

		writer->used = 0;
		body = pmupipe_begin_packet(writer, PMUPIPE_PKT_SAMPLE);
		pmupipe_put_u64(writer,
				sample->timestamp_ns - later * (sample->interval_ns / parts));
		while (pmupipe_get_pair(&pairs, &uid, &delta)) {
			if (description_event(description, sample->cpu, uid) == NO_EVENT)
				continue;
			pmupipe_put_u16(writer, uid);
			pmupipe_put_u32(writer, delta / parts + (later < delta % parts));
		}
		pmupipe_end_packet(writer, body);
		fwrite(writer->data, 1, writer->used, out);
	}
}

bool export_pipe_samples(struct capture *capture, FILE *out)
{
	/* What is written is never longer than the packet that it comes from. */
	struct pmupipe_writer writer = {
		zeroed(PMUPIPE_CHUNK_MAX_BYTES, 1), PMUPIPE_CHUNK_MAX_BYTES,
	};
	bool has_samples = false;
	struct item item;

	export_head(&capture->description, out);
	while (capture_next(capture, &item)) {
		if (item.kind != ITEM_RING || item.ring.kind != PMUPIPE_RING_SAMPLE)
			continue;
		export_sample(&capture->description, &item.ring, &writer, out);
		has_samples = true;
	}
	free(writer.data);
	return has_samples;
}
