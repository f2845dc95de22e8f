/* SPDX-License-Identifier: MIT */
/* The mean of some values, and how far they lie from it. */
#ifndef MODEL_SPREAD_H
#define MODEL_SPREAD_H

#include <math.h>
#include <stdint.h>
#include <sys/param.h>

/* Starts as all zero. */
struct spread {
	uint64_t nr;
	double mean;
	double squares;		/* of the distances from the mean */
	uint64_t least;
	uint64_t most;
};

/* Welford's method: a sum of squares would lose a small spread of large counts. */
static inline void spread_add(struct spread *spread, uint64_t value)
{
	double distance = (double)value - spread->mean;
	uint64_t nth = ++spread->nr;

	spread->mean += distance / (double)nth;
	spread->squares += distance * ((double)value - spread->mean);
	spread->least = nth > 1 ? MIN(spread->least, value) : value;
	spread->most = MAX(spread->most, value);
}

/* The sample standard deviation, of two values or more. */
static inline double spread_stddev(const struct spread *spread)
{
	return sqrt(spread->squares / (double)(spread->nr - 1));
}

/* The same, as a share of the mean. */
static inline double spread_percent(const struct spread *spread)
{
	return spread->most ? 100 * spread_stddev(spread) / spread->mean : 0;
}

#endif
