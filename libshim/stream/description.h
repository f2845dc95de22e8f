/* SPDX-License-Identifier: MIT */
/* The chunks that describe a capture, kept so that its end can repeat them. */
#ifndef PMUPIPE_STREAM_DESCRIPTION_H
#define PMUPIPE_STREAM_DESCRIPTION_H

#include "device/device.h"

struct pmupipe_description {
	uint8_t *chunks;
	size_t bytes;
	unsigned int nr_notes;
	unsigned int nr_events;
};

int pmupipe_describe_note(struct pmupipe_description *description, const char *key,
			  const char *value);
int pmupipe_describe_software(struct pmupipe_description *description);
int pmupipe_describe_pmu(struct pmupipe_description *description, unsigned int number,
			 const struct pmupipe_pmu *pmu);
/* Gives it the next id. */
int pmupipe_describe_event(struct pmupipe_description *description,
			   const struct pmupipe_event *event, unsigned int nr_cpus);
int pmupipe_describe_cores(struct pmupipe_description *description,
			   const struct pmupipe_device *device);
/* Adds the events that have been selected since the last call. */
int pmupipe_describe_events(struct pmupipe_description *description,
			    const struct pmupipe_device *device);

#endif
