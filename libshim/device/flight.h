/* SPDX-License-Identifier: MIT */
/* For the flight recorder: rings that overwrite, triggers, and the alarm. */
#ifndef PMUPIPE_DEVICE_FLIGHT_H
#define PMUPIPE_DEVICE_FLIGHT_H

#include "device.h"

/* Like pmupipe_device_map(). Only pmupipe_ring_copy() can read such rings. */
int pmupipe_device_map_overwriting(struct pmupipe_device *device,
				   const struct pmupipe_map_options *options);
/* Returns all that the ring holds, from a mark or its start, in @room of a ring's size. */
struct pmupipe_reader pmupipe_ring_copy(const struct pmupipe_device *device,
					const struct pmupipe_ring *ring, uint8_t *room);

/* While stopped. Their events are indices into the selection. */
int pmupipe_device_set_triggers(struct pmupipe_device *device,
				const struct pmupipe_ioc_trigger *triggers, unsigned int nr);
int pmupipe_device_alarm(struct pmupipe_device *device, struct pmupipe_ioc_alarm *request);
/* On all CPUs, armed or not. */
uint64_t pmupipe_device_triggers_met(const struct pmupipe_device *device);

#endif
