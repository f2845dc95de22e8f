/* SPDX-License-Identifier: MIT */
/* The counters that programs publish, added up by program name. Under the server's lock. */
#ifndef OUTPUT_PROMETHEUS_RUNTIMES_H
#define OUTPUT_PROMETHEUS_RUNTIMES_H

#include <stdio.h>

#include "record/server/connection.h"

struct runtimes {
	struct recipient recipient;
	void *clients;		/* by number */
	unsigned int nr_clients;
	void *series;		/* by kind and labels */
	unsigned int nr_series;
	uint64_t dropped_packets;
	uint64_t refused_values;
};

void runtimes_init(struct runtimes *runtimes);
void runtimes_expose(struct runtimes *runtimes, FILE *out);
void runtimes_free(struct runtimes *runtimes);

#endif
