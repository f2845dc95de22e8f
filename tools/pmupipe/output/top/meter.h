/* SPDX-License-Identifier: MIT */
/* Adds up what a device delivers, and makes a frame of each interval. */
#ifndef OUTPUT_TOP_METER_H
#define OUTPUT_TOP_METER_H

#include "census.h"
#include "frame.h"
#include "model/metrics/metrics.h"

/* In this interval. */
struct cpu_meter {
	unsigned int cpu;
	size_t core_type;
	struct work work;
	uint64_t idle_ns;
	uint64_t unattributed_ns;
};

/* It points into itself, so it must not move. */
struct meter {
	struct description description;
	struct metrics metrics;
	struct column *columns;
	size_t nr_columns;
	struct runs runs;
	struct census census;
	struct cpu_meter *cpus;		/* those that are sampled */
	size_t nr_cpus;
	struct cpu_meter **by_cpu;
	struct work foreign;
	struct work unattributed;
};

void meter_init(struct meter *meter, const struct pmupipe_device *device,
		const struct metric_options *metrics, uint32_t target_pid);
void meter_free(struct meter *meter);
/* An item_handler. */
void meter_add(void *meter, const struct item *item);
void meter_start_interval(struct meter *meter);

/* Of the interval so far. */
void frame_make(struct frame *frame, struct meter *meter);

#endif
