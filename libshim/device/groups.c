// SPDX-License-Identifier: MIT
#include <sys/param.h>

#include "groups.h"

void pmupipe_groups_as_written(const struct pmupipe_event_list *list,
			       struct pmupipe_ioc_event *events)
{
	uint32_t number = 0;

	for (unsigned int i = 0; i < list->nr; i++) {
		uint32_t braces = list->events[i].group;

		number += !i || !braces || braces != list->events[i - 1].group;
		events[i].group = number;
	}
}

static bool is_ratio(const struct pmupipe_ioc_event *above, const struct pmupipe_ioc_event *below)
{
	return above->code == PMUPIPE_INST_RETIRED && below->code == PMUPIPE_CPU_CYCLES &&
	       above->flags == below->flags;
}

/* The first that is in the same group, or else the first of all, or NULL. */
static const struct pmupipe_ioc_event *find_divisor(const struct pmupipe_ioc_event *events,
						    unsigned int nr,
						    const struct pmupipe_ioc_event *above)
{
	const struct pmupipe_ioc_event *found = NULL;

	for (const struct pmupipe_ioc_event *below = events; below < events + nr; below++) {
		if (!is_ratio(above, below))
			continue;
		if (below->group == above->group)
			return below;
		found = found ?: below;
	}
	return found;
}

bool pmupipe_groups_join_ratios(struct pmupipe_ioc_event *events, unsigned int nr)
{
	bool joined = false;

	for (unsigned int i = 0; i < nr; i++) {
		const struct pmupipe_ioc_event *divisor = find_divisor(events, nr, &events[i]);
		uint32_t from = events[i].group;

		if (!divisor || divisor->group == from)
			continue;
		for (unsigned int j = 0; j < nr; j++)
			if (events[j].group == from)
				events[j].group = divisor->group;
		joined = true;
	}
	return joined;
}

unsigned int pmupipe_groups_largest(const struct pmupipe_event_list *list)
{
	unsigned int sizes[PMUPIPE_MAX_EVENTS + 1] = {}, largest = 0;

	for (unsigned int i = 0; i < list->nr; i++) {
		uint32_t braces = list->events[i].group;

		sizes[braces] += !!braces;
		largest = MAX(largest, sizes[braces]);
	}
	return largest;
}
