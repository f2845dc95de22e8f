// SPDX-License-Identifier: MIT
/* A bucket keeps the top 8 bits of its values. */
#include <string.h>

#include "histogram.h"
#include "util/memory.h"

#define KEPT_BITS	8

static uint32_t index_of(uint64_t value)
{
	unsigned int shift = value >> KEPT_BITS ? 64 - KEPT_BITS - __builtin_clzll(value) : 0;

	return shift << KEPT_BITS | value >> shift;
}

static uint64_t middle_of(uint32_t index)
{
	unsigned int shift = index >> KEPT_BITS;

	return ((uint64_t)(index % (1U << KEPT_BITS)) << shift) + (UINT64_C(1) << shift) / 2;
}

static void add_to_bucket(struct histogram *histogram, uint32_t index, uint64_t count)
{
	size_t low = 0, high = histogram->nr_buckets;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (histogram->buckets[middle].index < index)
			low = middle + 1;
		else
			high = middle;
	}
	if (low == histogram->nr_buckets || histogram->buckets[low].index != index) {
		(void)append(histogram->buckets, histogram->nr_buckets);
		memmove(&histogram->buckets[low + 1], &histogram->buckets[low],
			(histogram->nr_buckets - 1 - low) * sizeof(*histogram->buckets));
		histogram->buckets[low] = (struct histogram_bucket) { index };
	}
	histogram->buckets[low].count += count;
}

void histogram_merge(struct histogram *into, const struct histogram *from)
{
	if (!from->count)
		return;
	into->min = into->count ? MIN(into->min, from->min) : from->min;
	into->max = MAX(into->max, from->max);
	into->count += from->count;
	for (size_t i = 0; i < from->nr_buckets; i++)
		add_to_bucket(into, from->buckets[i].index, from->buckets[i].count);
}

void histogram_add(struct histogram *histogram, uint64_t value)
{
	struct histogram_bucket bucket = { index_of(value), 1 };

	histogram_merge(histogram, &(struct histogram) { &bucket, 1, 1, value, value });
}

uint64_t histogram_percentile(const struct histogram *histogram, unsigned int percent)
{
	uint64_t rank = howmany(histogram->count * percent, 100), seen = 0;

	if (rank <= 1)
		return histogram->min;
	for (size_t i = 0; rank < histogram->count && i < histogram->nr_buckets; i++) {
		seen += histogram->buckets[i].count;
		if (seen >= rank)
			return MIN(MAX(middle_of(histogram->buckets[i].index), histogram->min),
				   histogram->max);
	}
	return histogram->max;
}

uint64_t histogram_count_above(const struct histogram *histogram, uint64_t value)
{
	uint64_t count = 0;

	for (size_t i = 0; i < histogram->nr_buckets; i++)
		if (histogram->buckets[i].index > index_of(value))
			count += histogram->buckets[i].count;
	return count;
}
