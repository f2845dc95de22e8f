/* SPDX-License-Identifier: MIT */
/* What can honestly be said of a count: exact, a part, or scaled up for its turns. */
#ifndef MODEL_SCALED_COUNT_H
#define MODEL_SCALED_COUNT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Turns of one event that may stand for each other: never those of two core types. */
struct turn_pool {
	double count;
	double counted_ns;
	double waiting_ns;
};

/* Starts as all zero. The last three are in any one unit. */
struct figure {
	bool counted;		/* false is not the same as a count of zero */
	bool scaled;
	uint64_t raw;		/* what was really counted */
	uint64_t total;
	double whole;
	double counted_part;
	double scaled_part;	/* what @total stands for; it includes @counted_part */
};

void turn_pool_add(struct turn_pool *pool, const struct turn_pool *more, double factor);

/* Makes up for the time that @pool waited, if it ever counted. Its count is in @figure. */
void figure_scale(struct figure *figure, const struct turn_pool *pool);
/* Of @raw, which is divided among @nr pools that hold all of its time. */
struct figure figure_of_pools(uint64_t raw, const struct turn_pool *pools, size_t nr);
void figure_add(struct figure *figure, struct figure more);

/* The share of the whole in which it was counted, and the share that the total stands for. */
double figure_coverage(struct figure figure);
double figure_scaled_coverage(struct figure figure);
/* Whether both were counted all the time, or in the same turns. If not, a ratio is NaN. */
bool figures_comparable(struct figure one, struct figure other);
double figure_ratio(struct figure above, struct figure below);

uint64_t rounded_count(double estimate);

#endif
