// SPDX-License-Identifier: MIT
#include "flight.h"

struct pmupipe_reader pmupipe_ring_copy(const struct pmupipe_device *device,
					const struct pmupipe_ring *ring, uint8_t *room)
{
	for (;;) {
		/* The head before the packets. Pairs with the module's release of it. */
		uint64_t head = __atomic_load_n(&ring->producer->head, __ATOMIC_ACQUIRE);
		uint64_t tail = __atomic_load_n(&ring->producer->tail, __ATOMIC_RELAXED), whole;

		if (head - tail > device->ring_bytes)
			continue;
		memcpy(room, ring->data + (tail & (device->ring_bytes - 1)), head - tail);
		/* Our copy before the tail. Pairs with the module's barrier after it. */
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
		whole = __atomic_load_n(&ring->producer->tail, __ATOMIC_RELAXED);
		if (whole <= head)
			return (struct pmupipe_reader) { room + (whole - tail), head - whole };
	}
}

int pmupipe_device_set_triggers(struct pmupipe_device *device,
				const struct pmupipe_ioc_trigger *triggers, unsigned int nr)
{
	struct pmupipe_ioc_triggers request = { sizeof(request), nr, (uintptr_t)triggers };
	int err = pmupipe_ioctl(device, PMUPIPE_IOC_TRIGGERS, &request);

	return err ? pmupipe_device_fail(device, err, "set the triggers") : 0;
}

int pmupipe_device_alarm(struct pmupipe_device *device, struct pmupipe_ioc_alarm *request)
{
	int err;

	request->size = sizeof(*request);
	err = pmupipe_ioctl(device, PMUPIPE_IOC_ALARM, request);
	return err ? pmupipe_device_fail(device, err, "use the alarm") : 0;
}

uint64_t pmupipe_device_triggers_met(const struct pmupipe_device *device)
{
	uint64_t sum = 0;

	for (unsigned int i = 0; i < device->nr_rings; i++) {
		struct pmupipe_ioc_stats request = { sizeof(request), device->rings[i].cpu };

		pmupipe_ioctl(device, PMUPIPE_IOC_STATS, &request);
		sum += request.out_triggers;
	}
	return sum;
}
