/* SPDX-License-Identifier: MIT */
/* Gives each run of a span its estimates: those of its process, and those for multiplexing. */
#ifndef MODEL_SPANS_H
#define MODEL_SPANS_H

#include "interpolation.h"
#include "slow_runs.h"

struct span_estimates {
	const struct description *description;
	struct interpolation interpolation;
	bool is_needed;		/* the capture has both spans and samples */
	uint64_t period_ns;	/* the longest so far */
	/* Of the latest run: by event, and by event and pool for the first three views. */
	double *counts;
	struct mux_pool *pools[NR_SPAN_VIEWS];
};

void span_estimates_init(struct span_estimates *estimates, const struct reader *reader);
void span_estimates_free(struct span_estimates *estimates);
void span_estimates_begin(struct span_estimates *estimates, struct span *span);
/* Completes @run, which is valid until the next call. A count that cannot be scaled is removed. */
void span_estimates_end(struct span_estimates *estimates, struct span_run *run);
/* Room that a run has from its beginning, in a capture with samples. Or else NULL. */
struct run_mark *span_run_mark(const struct span *span);

#endif
