// SPDX-License-Identifier: MIT
/* Which functions a change of the totals is in. They go by name, as two builds differ in path. */
#include <math.h>

#include "codec/events.h"
#include "comparison.h"

void comparison_add_function(struct comparison *comparison, enum side side,
			     const struct function_total *total, const int *events,
			     size_t nr_events)
{
	const char *name = total->function->name;
	struct compared_function *function;
	double nr_captures = (double)comparison->nr_captures[side];

	function = map_get_key(&comparison->functions_by_name, name, strlen(name),
			       sizeof(*function) +
				       comparison->nr_measures * sizeof(*function->self));
	if (!function->function)
		*append(comparison->functions, comparison->nr_functions) = function;
	function->function = total->function;
	function->samples[side] += total->self.samples;
	function->self[MEASURE_CPU_TIME][side] += (double)total->self.time_ns / nr_captures;
	for (size_t i = FIRST_EVENT_MEASURE; i < comparison->nr_measures; i++)
		if (events[i] != NO_EVENT && (size_t)events[i] < nr_events)
			function->self[i][side] += (double)total->self.counts[events[i]].total /
						   nr_captures;
}

static bool is_on_both_sides(const struct comparison *comparison, size_t measure)
{
	return comparison->totals.amounts[SIDE_A][measure].nr_runs ==
		       comparison->nr_captures[SIDE_A] &&
	       comparison->totals.amounts[SIDE_B][measure].nr_runs ==
		       comparison->nr_captures[SIDE_B];
}

/* The first event with a limit, or else instructions, which are the steadiest. */
static size_t choose_measure(const struct comparison *comparison)
{
	size_t chosen = MEASURE_CPU_TIME;

	for (size_t i = FIRST_EVENT_MEASURE; i < comparison->nr_measures; i++) {
		if (!is_on_both_sides(comparison, i))
			continue;
		if (!isnan(comparison->measures[i].limit_percent))
			return i;
		if (chosen == MEASURE_CPU_TIME &&
		    comparison->measures[i].code == PMUPIPE_INST_RETIRED)
			chosen = i;
	}
	return isnan(comparison->measures[MEASURE_TIME].limit_percent) &&
	       isnan(comparison->measures[MEASURE_CPU_TIME].limit_percent) ? chosen :
									     MEASURE_CPU_TIME;
}

static int compare_changes(const void *a, const void *b)
{
	const struct compared_function *left = *(struct compared_function *const *)a;
	const struct compared_function *right = *(struct compared_function *const *)b;

	if (fabs(left->change) != fabs(right->change))
		return fabs(left->change) < fabs(right->change) ? 1 : -1;
	return strcmp(left->function->name, right->function->name);
}

void comparison_rank_functions(struct comparison *comparison)
{
	comparison->function_measure = choose_measure(comparison);
	for (size_t i = 0; i < comparison->nr_inputs; i++)
		if (!comparison->inputs[i].reader->description.has_ips)
			comparison->nr_functions = 0;
	for (size_t i = 0; i < comparison->nr_functions; i++) {
		struct compared_function *function = comparison->functions[i];
		const double *self = function->self[comparison->function_measure];
		double variance = 0;

		/* A share from n samples is uncertain by one part in the root of n. */
		for (int side = 0; side < NR_SIDES; side++)
			variance += self[side] * self[side] /
				    (double)(function->samples[side] ?: 1);
		function->change = self[SIDE_B] - self[SIDE_A];
		function->within_noise = fabs(function->change) <= 3 * sqrt(variance);
	}
	sort(comparison->functions, comparison->nr_functions, compare_changes);
}
