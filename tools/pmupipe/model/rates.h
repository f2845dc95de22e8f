/* SPDX-License-Identifier: MIT */
/* The rough course of a few events on each CPU, from one pass and in fixed memory. */
#ifndef MODEL_RATES_H
#define MODEL_RATES_H

#include "runs.h"

#define MAX_PROFILE_EVENTS	3

struct profile {
	size_t events[MAX_PROFILE_EVENTS];	/* all that count instructions, or else the first */
	size_t nr_events;
	struct cpu_profile **by_cpu;
};

void profile_init(struct profile *profile, const struct description *description);
void profile_free(struct profile *profile);
/* Unless @is_wanted, the run's time is taken but not its counts. */
void profile_add(struct profile *profile, const struct run *run, bool is_wanted);
/* Of event @nth on CPU @number, per second of counting. NaN if it was not counted then. */
double profile_rate(const struct profile *profile, unsigned int number, size_t nth,
		    uint64_t start_ns, uint64_t end_ns);

#endif
