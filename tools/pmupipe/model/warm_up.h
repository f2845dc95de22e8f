/* SPDX-License-Identifier: MIT */
/* Finds the first runs of each outermost span that repeats, and all that ran within them. */
#ifndef MODEL_WARM_UP_H
#define MODEL_WARM_UP_H

#include "read/reader.h"

struct warm_up {
	unsigned int nr_runs;
	struct warm_up_path *paths;	/* by their index; NULL if @nr_runs is 0 */
};

void warm_up_init(struct warm_up *warm_up, const struct reader *reader, unsigned int nr_runs);
/* Each run comes once, in the order of their starts. */
bool warm_up_has(struct warm_up *warm_up, const struct span *span);

#endif
