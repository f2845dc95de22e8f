/* SPDX-License-Identifier: MIT */
/*
 * Runs, slices or samples, from which the page adds up any range of time. Each has a bin of its
 * own while they fit. Past that, short neighbours of one key share a bin, which has their sums.
 */
#ifndef OUTPUT_HTML_BINS_H
#define OUTPUT_HTML_BINS_H

#include <jansson.h>

#include "closeups.h"

struct bin {
	uint64_t start_ns;
	uint64_t end_ns;
	uint64_t tid;		/* 0 unless all are of one thread */
	uint32_t key;
	bool stays_apart;
	uint8_t closeup;	/* these three are for bins_add() to fill in */
	uint64_t longest_ns;
	uint64_t count;
	uint64_t values[];
};

struct bins {
	const struct closeups *closeups;
	uint64_t origin_ns;
	size_t nr_values;
	size_t room;		/* in bytes, once they are written */
	size_t capacity;
	uint8_t *all;
	size_t nr;
	size_t *latest;		/* by key: the index of its last, plus 1 */
	unsigned int cell_bits[2];	/* as for boxes */
};

void bins_init(struct bins *bins, const struct closeups *closeups, uint64_t origin_ns,
	       size_t nr_values, size_t room);
/* Keys are below this, so that a bin for each always fits. */
size_t bins_max_keys(const struct bins *bins);
void bins_add(struct bins *bins, const struct bin *head, const uint64_t *values);
/* In the layout that assets/bins.js reads. It frees the rest. */
json_t *bins_finish(struct bins *bins);

#endif
