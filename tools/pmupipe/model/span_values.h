/* SPDX-License-Identifier: MIT */
/* The amounts that spans have handled, added up by unit. */
#ifndef MODEL_SPAN_VALUES_H
#define MODEL_SPAN_VALUES_H

#include "read/record.h"

/* Starts as all zero. Free @all. */
struct span_values {
	struct span_value *all;
	size_t nr;
};

void span_values_sum(struct span_values *sums, const struct span_value *more, size_t nr);
/* NaN if there is none of @unit. */
double span_values_find(const struct span_values *values, const char *unit);

#endif
