// SPDX-License-Identifier: MIT
#include <math.h>

#include "scaled_count.h"

uint64_t rounded_count(double estimate)
{
	return (uint64_t)round(fmin(fmax(estimate, 0), 0x1p63));
}

/* Less is what rounding leaves of a difference. */
static double whole_ns(double time_ns)
{
	return time_ns < 0.5 ? 0 : time_ns;
}

void count_scale(struct scaled_count *count, const struct mux_pool *pool)
{
	if (!whole_ns(pool->counted_ns) || !whole_ns(pool->waiting_ns))
		return;
	count->scaled = true;
	count->total += rounded_count(pool->count * pool->waiting_ns / pool->counted_ns);
	count->scaled_part += pool->waiting_ns;
}

struct scaled_count count_of_pools(uint64_t raw, const struct mux_pool *pools, size_t nr)
{
	struct scaled_count count = { .raw = raw, .total = raw };

	for (size_t i = 0; i < nr; i++) {
		count.whole += whole_ns(pools[i].counted_ns) + whole_ns(pools[i].waiting_ns);
		count.counted_part += whole_ns(pools[i].counted_ns);
		count.scaled_part += whole_ns(pools[i].counted_ns);
		count_scale(&count, &pools[i]);
	}
	count.counted = count.counted_part || !count.whole;
	return count;
}

void count_add(struct scaled_count *count, struct scaled_count more)
{
	count->counted |= more.counted;
	count->scaled |= more.scaled;
	count->raw += more.raw;
	count->total += more.total;
	count->whole += more.whole;
	count->counted_part += more.counted_part;
	count->scaled_part += more.scaled_part;
}

double count_coverage(struct scaled_count count)
{
	return count.whole ? count.counted_part / count.whole : count.counted;
}

double count_scaled_coverage(struct scaled_count count)
{
	return count.whole ? count.scaled_part / count.whole : count.counted;
}

enum quality count_quality(struct scaled_count count)
{
	if (!count.counted)
		return QUALITY_NOT_COUNTED;
	if (count_scaled_coverage(count) < (count.scaled ? NEARLY_ALL : 1))
		return QUALITY_PARTIAL;
	return count.scaled ? QUALITY_ESTIMATED : QUALITY_EXACT;
}

bool counts_comparable(struct scaled_count one, struct scaled_count other)
{
	bool always = count_coverage(one) >= 1 && count_coverage(other) >= 1;
	/* Rotations come at random, so only events of one set agree to the nanosecond. */
	bool together = one.scaled && other.scaled && one.counted_part == other.counted_part &&
			one.scaled_part == other.scaled_part;

	return one.counted && other.counted && (always || together);
}

double count_ratio(struct scaled_count above, struct scaled_count below)
{
	if (!below.total || !counts_comparable(above, below))
		return NAN;
	return (double)above.total / (double)below.total;
}
