// SPDX-License-Identifier: MIT
#include "device/device.h"
#include "live.h"
#include "read/suspects.h"
#include "util/memory.h"
#include "util/text.h"

void live_describe(struct description *description, const struct pmupipe_device *device)
{
	description_init(description);
	for (unsigned int i = 0; i < device->nr_pmus; i++) {
		const struct pmupipe_pmu *pmu = &device->pmus[i].public;

		*append(description->cores, description->nr_cores) = (struct capture_cores) {
			i, pmu->midr, pmu->nr_counters, valid_utf8(pmu->name),
			valid_utf8(pmu->cpus), device->pmus[i].cpus,
			!pmupipe_pmu_has(&device->pmus[i], PMUPIPE_STALL_SLOT_BACKEND) ||
			!pmupipe_pmu_has(&device->pmus[i], PMUPIPE_STALL_SLOT),
		};
	}
	for (unsigned int id = 0; id < device->nr_events; id++) {
		struct pmupipe_event *event = &device->events[id];

		description_add_event(description, (struct capture_event) {
			event->name, id * device->nr_cpus, event->code, event->flags,
		}, device->nr_cpus);
	}
	silence_begin(description);
}

static void drain_ring(const struct pmupipe_device *device, struct pmupipe_ring *ring,
		       item_handler *handle, void *context)
{
	struct pmupipe_reader packets = pmupipe_ring_peek(device, ring);
	struct item item = { .kind = ITEM_RING, .ring.sample.cpu = ring->cpu };

	while (pmupipe_get_packet(&packets, &item.ring.packet)) {
		pmupipe_ring_decode(&ring->decoder, &item.ring);
		item.period_ns = ring->decoder.period_ns;
		handle(context, &item);
	}
	ring->tail += packets.at;
	pmupipe_ring_release(ring);
}

void live_drain(struct pmupipe_device *device, item_handler *handle, void *context)
{
	for (unsigned int i = 0; i < device->nr_rings; i++)
		drain_ring(device, &device->rings[i], handle, context);
}
