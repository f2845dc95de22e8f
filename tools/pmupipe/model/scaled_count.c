// SPDX-License-Identifier: MIT
#include <math.h>

#include "scaled_count.h"

uint64_t rounded_count(double estimate)
{
	return (uint64_t)round(fmin(fmax(estimate, 0), 0x1p63));
}

void turn_pool_add(struct turn_pool *pool, const struct turn_pool *more, double factor)
{
	pool->count += factor * more->count;
	pool->counted_ns += factor * more->counted_ns;
	pool->waiting_ns += factor * more->waiting_ns;
}

/* Less is what rounding leaves of a difference. */
static double whole_ns(double time_ns)
{
	return time_ns < 0.5 ? 0 : time_ns;
}

void figure_scale(struct figure *figure, const struct turn_pool *pool)
{
	if (!whole_ns(pool->counted_ns) || !whole_ns(pool->waiting_ns))
		return;
	figure->scaled = true;
	figure->total += rounded_count(pool->count * pool->waiting_ns / pool->counted_ns);
	figure->scaled_part += pool->waiting_ns;
}

struct figure figure_of_pools(uint64_t raw, const struct turn_pool *pools, size_t nr)
{
	struct figure figure = { .raw = raw, .total = raw };

	for (size_t i = 0; i < nr; i++) {
		figure.whole += whole_ns(pools[i].counted_ns) + whole_ns(pools[i].waiting_ns);
		figure.counted_part += whole_ns(pools[i].counted_ns);
		figure.scaled_part += whole_ns(pools[i].counted_ns);
		figure_scale(&figure, &pools[i]);
	}
	figure.counted = figure.counted_part || !figure.whole;
	return figure;
}

void figure_add(struct figure *figure, struct figure more)
{
	figure->counted |= more.counted;
	figure->scaled |= more.scaled;
	figure->raw += more.raw;
	figure->total += more.total;
	figure->whole += more.whole;
	figure->counted_part += more.counted_part;
	figure->scaled_part += more.scaled_part;
}

double figure_coverage(struct figure figure)
{
	return figure.whole ? figure.counted_part / figure.whole : figure.counted;
}

double figure_scaled_coverage(struct figure figure)
{
	return figure.whole ? figure.scaled_part / figure.whole : figure.counted;
}

bool figures_comparable(struct figure one, struct figure other)
{
	bool always = figure_coverage(one) >= 1 && figure_coverage(other) >= 1;
	/* Turns are of random length, so only the same ones agree to the nanosecond. */
	bool together = one.scaled && other.scaled && one.counted_part == other.counted_part &&
			one.scaled_part == other.scaled_part;

	return one.counted && other.counted && (always || together);
}

double figure_ratio(struct figure above, struct figure below)
{
	if (!below.total || !figures_comparable(above, below))
		return NAN;
	return (double)above.total / (double)below.total;
}
