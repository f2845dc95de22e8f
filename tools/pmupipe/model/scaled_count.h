/* SPDX-License-Identifier: MIT */
/* What can honestly be said of a count: exact, a part, or scaled up for multiplexing. */
#ifndef MODEL_SCALED_COUNT_H
#define MODEL_SCALED_COUNT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Times of one multiplexed event that may stand for each other: never of two core types. */
struct mux_pool {
	double count;
	double counted_ns;
	double waiting_ns;
};

/* Starts as all zero. The last three are in any one unit. */
struct scaled_count {
	bool counted;		/* false is not the same as a count of zero */
	bool scaled;
	uint64_t raw;		/* what was really counted */
	uint64_t total;
	double whole;
	double counted_part;
	double scaled_part;	/* what @total stands for; it includes @counted_part */
};

/* From best to worst. */
enum quality { QUALITY_EXACT, QUALITY_ESTIMATED, QUALITY_PARTIAL, QUALITY_NOT_COUNTED };

/* Rotating takes about half a percent of the time, which makes no estimate a partial one. */
#define NEARLY_ALL	0.98

static inline void mux_pool_add(struct mux_pool *pool, const struct mux_pool *more, double factor)
{
	pool->count += factor * more->count;
	pool->counted_ns += factor * more->counted_ns;
	pool->waiting_ns += factor * more->waiting_ns;
}

/* Not scaled yet. */
static inline struct scaled_count count_of_time(bool counted, uint64_t raw, double counted_ns,
						double time_ns)
{
	return (struct scaled_count) { counted, false, raw, raw, time_ns, counted_ns, counted_ns };
}

/* Makes up for the time that @pool waited, if it ever counted. Its count is in @count. */
void count_scale(struct scaled_count *count, const struct mux_pool *pool);
/* Of @raw, which is divided among @nr pools that hold all of its time. */
struct scaled_count count_of_pools(uint64_t raw, const struct mux_pool *pools, size_t nr);
void count_add(struct scaled_count *count, struct scaled_count more);

/* The share of the whole in which it was counted, and the share that the total stands for. */
double count_coverage(struct scaled_count count);
double count_scaled_coverage(struct scaled_count count);
enum quality count_quality(struct scaled_count count);
/* Whether both were counted all the time, or at the same times. If not, a ratio is NaN. */
bool counts_comparable(struct scaled_count one, struct scaled_count other);
double count_ratio(struct scaled_count above, struct scaled_count below);

uint64_t rounded_count(double estimate);

#endif
