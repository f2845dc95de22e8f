/* SPDX-License-Identifier: MIT */
/* Quantiles of any number of values, to within 0.4%, in bounded memory. */
#ifndef MODEL_HISTOGRAM_H
#define MODEL_HISTOGRAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/param.h>

struct histogram_bucket {
	uint32_t index;
	uint64_t count;
};

/* Starts as all zero. */
struct histogram {
	struct histogram_bucket *buckets;	/* those in use, in order */
	size_t nr_buckets;
	uint64_t count;
	uint64_t min;
	uint64_t max;
};

void histogram_add(struct histogram *histogram, uint64_t value);
void histogram_merge(struct histogram *into, const struct histogram *from);
/* The least value that @percent of all do not exceed. */
uint64_t histogram_percentile(const struct histogram *histogram, unsigned int percent);

/* Only the extremes are. */
static inline bool histogram_is_exact(const struct histogram *histogram, unsigned int percent)
{
	uint64_t rank = howmany(histogram->count * percent, 100);

	return rank <= 1 || rank == histogram->count || histogram->min == histogram->max;
}

uint64_t histogram_count_above(const struct histogram *histogram, uint64_t value);

#endif
