/* SPDX-License-Identifier: MIT */
/* The nodes that one run of a graph will compute, with their names, for all of its threads. */
#ifndef RUNTIMES_GGML_SCHEDULE_H
#define RUNTIMES_GGML_SCHEDULE_H

#include <pmupipe.h>

#include "api.h"

struct step {
	const struct ggml_tensor *tensor;	/* NULL after the last */
	const struct pmupipe_name *name;
	const struct pmupipe_name *fused_name;	/* if it may be computed with the next */
	uint64_t flops;				/* these two are 0 unless they are sure */
	uint64_t bytes;
};

struct schedule {
	struct step *steps;
	const struct pmupipe_name *name;	/* of the whole graph */
	uint64_t nr_tokens;			/* 0 if it is not known */
};

/* False without memory. Free its steps. */
bool schedule_make(struct schedule *schedule, const struct ggml_api *api,
		   struct ggml_cgraph *graph);

#endif
