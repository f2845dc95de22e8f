// SPDX-License-Identifier: MIT
/* The samples as one plain client stream of the pipe protocol. */
#include <err.h>

#include "codec/directory.h"
#include "codec/metadata.h"
#include "output/output.h"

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

static void export_head(void *context)
{
	const struct output *output = context;
	const struct description *description = output->model->description;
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
	fwrite(writer.data, 1, writer.used, output->out);

	free(writer.data);
	for (i = 0; i < pmu.nr_counters; i++)
		free((char *)pmu.counters[i].description);
	free(pmu.counters);
}

/* Deltas that need more than 32 bits are shared evenly over the sample's interval. */
static void export_sample(void *context, const struct sample *sample)
{
	struct output *output = context;
	const struct description *description = output->model->description;
	uint64_t largest = 1, nr_pairs = 0, parts;

	for (size_t i = 0; i < description->nr_events; i++) {
		largest = MAX(largest, sample->events[i].count);
		nr_pairs += sample->events[i].is_present;
	}
	output->has_data = true;
	parts = (largest - 1) / UINT32_MAX + 1;
	if (parts > MAX_SPLIT_PACKETS) {
		warnx("left out a sample of CPU %u whose count is beyond 2^48", sample->cpu);
		return;
	}
	for (uint64_t later = parts; later--;) {
		const struct pmupipe_pkt_sample head = {
			{ PMUPIPE_PKT_SAMPLE,
			  sizeof(uint64_t) + nr_pairs * sizeof(struct pmupipe_pkt_pair) },
			sample->end_ns - later * ((sample->end_ns - sample->start_ns) / parts),
		};

		fwrite(&head, sizeof(head), 1, output->out);
		for (size_t i = 0; i < description->nr_events; i++) {
			uint64_t count = sample->events[i].count;
			const struct pmupipe_pkt_pair pair = {
				description->events[i].uid + sample->cpu,
				count / parts + (later < count % parts),
			};

			fwrite(&pair, sizeof(pair), sample->events[i].is_present, output->out);
		}
	}
}

EXPORT_FORMAT(samples, "pipe", .is_binary = true,
	      "the PMU samples, as a client of Arm NN's protocol",
	      "PMU samples: record without --no-pmu, or choose a --client",
	      .begin = export_head, .observer.on_sample = export_sample);
