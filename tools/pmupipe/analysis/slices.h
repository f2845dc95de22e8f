/* SPDX-License-Identifier: MIT */
/* The counts of all CPUs together, in a few equal slices of time. */
#ifndef ANALYSIS_SLICES_H
#define ANALYSIS_SLICES_H

#include "cpu_totals.h"

#define MAX_SLICES	30

struct slice {
	uint64_t length_ns;
	bool estimated;		/* a sample longer than a slice was shared out */
	bool scaled;		/* events took turns */
	double *counts;		/* by event; NaN if it was not counted */
};

struct slices {
	const struct description *description;
	uint64_t start_ns;
	uint64_t width_ns;
	size_t nr;
	struct slice slices[MAX_SLICES];
	/* By CPU, or NULL where events took no turns; then by slice and event. */
	struct turn_pool **pools;
};

/* Takes the range of time from @totals, so the samples are read a second time. */
void slices_init(struct slices *slices, const struct cpu_totals *totals);
void slices_free(struct slices *slices);
void slices_add(struct slices *slices, const struct item *item);
/* After the last item. */
void slices_finish(struct slices *slices);

#endif
