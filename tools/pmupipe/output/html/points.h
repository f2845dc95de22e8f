/* SPDX-License-Identifier: MIT */
/* Thins each CPU's samples to points, which keep each track's mean and both of its extremes. */
#ifndef OUTPUT_HTML_POINTS_H
#define OUTPUT_HTML_POINTS_H

#include <jansson.h>

#include "closeups.h"

struct points {
	const struct model *model;
	size_t nr_events;
	const struct closeups *closeups;
	size_t nr_tracks;
	/* Samples that start in one cell share a point. 0 keeps them all apart. */
	uint64_t cell_ns;
	uint64_t closeup_cells;
	size_t nr_bytes;
	struct metric_value *values;
	struct cpu_points **by_cpu;
};

/* With cells that are @coarseness times as wide as should fit. */
void points_init(struct points *points, const struct model *model, const struct closeups *closeups,
		 double coarseness);
void points_add(struct points *points, const struct reading *reading);
/* False if they did not fit, and need a greater coarseness. */
bool points_finish(struct points *points);
/* In the layout that assets/decode.js reads. */
json_t *points_describe(const struct points *points, unsigned int cpu);
void points_free(struct points *points);

#endif
