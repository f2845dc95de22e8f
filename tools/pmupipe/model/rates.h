/* SPDX-License-Identifier: MIT */
/* The rough rates of a few events on each CPU, from one pass and in fixed memory. */
#ifndef MODEL_RATES_H
#define MODEL_RATES_H

#include "read/reader.h"

#define MAX_RATE_EVENTS	3

struct rates {
	size_t events[MAX_RATE_EVENTS];	/* all that count instructions, or else the first */
	size_t nr_events;
	struct cpu_rates *by_cpu[PMUPIPE_MAX_CPUS];
};

void rates_init(struct rates *rates, const struct description *description);
void rates_free(struct rates *rates);
/* Unless @is_wanted, the slice's time is taken but not its counts. */
void rates_add(struct rates *rates, const struct slice *slice, bool is_wanted);
/* Of event @nth on CPU @number, per second of counting. NaN if it was not counted then. */
double rates_between(const struct rates *rates, unsigned int number, size_t nth,
		     uint64_t start_ns, uint64_t end_ns);

#endif
