// SPDX-License-Identifier: MIT
/* Whether stalls keep a beat. Some beats may be missing, and shorter stalls may lie between. */
#include <math.h>

#include "stalls.h"

#define MIN_GAPS	5
#define MAX_BEATS	3	/* in one gap */
#define TOLERANCE	0.1	/* of the period */
#define MIN_SHARE	0.75	/* of the gaps, that must fit */

static uint64_t period_of(uint64_t *gaps, size_t nr)
{
	double median, fitting_ns = 0, all_beats = 0, nr_fitting = 0;
	size_t middle = (nr - 1) / 2;

	if (nr < MIN_GAPS)
		return 0;
	sort(gaps, nr, compare_u64);
	median = (double)gaps[middle];
	for (size_t i = 0; median && i < nr; i++) {
		double ratio = (double)gaps[i] / median, beats = round(ratio);

		if (beats < 1 || beats > MAX_BEATS || fabs(ratio - beats) > TOLERANCE)
			continue;
		fitting_ns += (double)gaps[i];
		all_beats += beats;
		nr_fitting++;
	}
	/* Few gaps can agree by chance, so they must all. */
	if (nr_fitting < MIN_SHARE * (double)nr + 1)
		return 0;
	return (uint64_t)fmin(round(fitting_ns / all_beats), 0x1p63);
}

/* @scratch has room for a number for each stall. */
static struct recurrence try_from(const struct stall_group *group, unsigned int level,
				  uint64_t *scratch)
{
	const struct stall *stall, *end = group->kept + group->nr_kept, *previous = NULL;
	struct recurrence result = {};
	size_t nr = 0;

	for (stall = group->kept; stall < end; stall++) {
		if (stall_level(stall->length_ns) < level)
			continue;
		if (previous)
			scratch[nr++] = stall->start_ns - previous->start_ns;
		else
			result.first = stall;
		previous = stall;
	}
	result.period_ns = period_of(scratch, nr);
	if (!result.period_ns)
		return result;

	for (nr = 0, stall = group->kept; stall < end; stall++)
		if (stall_level(stall->length_ns) >= level)
			scratch[nr++] = stall->length_ns;
	sort(scratch, nr, compare_u64);
	result.median_ns = scratch[nr / 2];
	for (; level < NR_STALL_LEVELS; level++)
		result.count += group->by_level[level];
	return result;
}

struct recurrence find_recurrence(const struct stall_group *group)
{
	uint64_t *scratch = zeroed(group->nr_kept, sizeof(*scratch));
	struct recurrence result = {};

	for (unsigned int level = 0; !result.period_ns && level < NR_STALL_LEVELS; level++)
		if (group->by_level[level])
			result = try_from(group, level, scratch);
	free(scratch);
	return result;
}
