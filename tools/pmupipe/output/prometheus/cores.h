/* SPDX-License-Identifier: MIT */
/* The PMU's counts since the monitor began, by core type or by CPU. */
#ifndef OUTPUT_PROMETHEUS_CORES_H
#define OUTPUT_PROMETHEUS_CORES_H

#include <stdio.h>

#include "model/cpu_totals.h"

struct cores {
	struct pmupipe_device *device;
	struct description description;
	struct cpu_totals recent;	/* not yet in the series */
	char **names;			/* of the events' metrics */
	struct core_series *series;	/* by core type, or by CPU */
	size_t nr_series;
	bool per_cpu;
};

void cores_init(struct cores *cores, struct pmupipe_device *device, bool per_cpu);
void cores_drain(struct cores *cores);
/* Up to this moment. */
void cores_expose(struct cores *cores, FILE *out);
void cores_free(struct cores *cores);

#endif
