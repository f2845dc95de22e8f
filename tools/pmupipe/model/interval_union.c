// SPDX-License-Identifier: MIT
#include <sys/param.h>

#include "interval_union.h"
#include "util/memory.h"

#define MAX_INTERVALS	(1U << 16)

struct interval {
	uint64_t start_ns;
	uint64_t end_ns;
	uint64_t covered_ns;
};

/* A pair keeps the later start, so that what encloses any of it takes all of it for its own. */
static void halve(struct interval_union *intervals)
{
	struct interval *all = intervals->outermost;

	intervals->nr /= 2;
	for (size_t i = 0; i < intervals->nr; i++) {
		all[2 * i + 1].covered_ns += all[2 * i].covered_ns;
		all[i] = all[2 * i + 1];
	}
}

uint64_t interval_union_add(struct interval_union *intervals, uint64_t start_ns, uint64_t end_ns)
{
	struct interval *all = intervals->outermost;
	uint64_t nested_ns = 0, covered_ns;

	while (intervals->nr && all[intervals->nr - 1].start_ns >= start_ns)
		nested_ns += all[--intervals->nr].covered_ns;
	if (intervals->nr)
		start_ns = MIN(MAX(start_ns, all[intervals->nr - 1].end_ns), end_ns);
	covered_ns = MAX(end_ns - start_ns, nested_ns);

	if (intervals->nr == MAX_INTERVALS)
		halve(intervals);
	if (intervals->nr == intervals->room) {
		intervals->room = 2 * intervals->room ?: 1;
		all = checked(reallocarray(all, intervals->room, sizeof(*all)));
		intervals->outermost = all;
	}
	all[intervals->nr++] = (struct interval) { start_ns, end_ns, covered_ns };
	return covered_ns - nested_ns;
}
