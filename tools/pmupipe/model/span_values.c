// SPDX-License-Identifier: MIT
#include <math.h>
#include <string.h>

#include "codec/span_limits.h"
#include "span_values.h"
#include "util/memory.h"

/* Where further units go, so that their amounts are not lost without a word. */
static const char other_units[] = "(other units)";

static struct span_value *sum_of(struct span_values *sums, const char *unit)
{
	for (size_t i = 0; i < sums->nr; i++)
		if (sums->all[i].unit == unit || i == PMUPIPE_MAX_SPAN_UNITS)
			return &sums->all[i];
	if (sums->nr == PMUPIPE_MAX_SPAN_UNITS)
		unit = other_units;
	*append(sums->all, sums->nr) = (struct span_value) { unit };
	return &sums->all[sums->nr - 1];
}

void span_values_sum(struct span_values *sums, const struct span_value *more, size_t nr)
{
	for (size_t i = 0; i < nr; i++)
		sum_of(sums, more[i].unit)->amount += more[i].amount;
}

double span_values_find(const struct span_values *values, const char *unit)
{
	for (size_t i = 0; i < values->nr; i++)
		if (!strcasecmp(values->all[i].unit, unit))
			return (double)values->all[i].amount;
	return NAN;
}
