// SPDX-License-Identifier: MIT
#include "codec/events.h"
#include "stalls.h"

#define MAX_GROUPS		8192
/* Each group keeps the first number, and up to the second until all have kept the third. */
#define MIN_KEPT_IN_GROUP	32
#define MAX_KEPT_IN_GROUP	1024
#define MAX_KEPT		(16 << 10)

void stalls_init(struct stalls *stalls, const struct description *description)
{
	stalls->instructions = NO_EVENT;
	/* With :u or :k, each system call would look like a fall. */
	for (size_t i = description->nr_events; i--;)
		if (description->events[i].code == PMUPIPE_INST_RETIRED &&
		    !description->events[i].flags)
			stalls->instructions = (int)i;
}

static struct stall_group *group_of(struct stalls *stalls, const struct stall *stall)
{
	const uintptr_t key[] = {
		(uintptr_t)stall->thread,
		stall->cause == STALL_PREEMPTED ? (uintptr_t)stall->other : stall->cause,
	};

	if (map_count(&stalls->groups) == MAX_GROUPS)
		return map_find_key(&stalls->groups, key, sizeof(key));
	return map_get_key(&stalls->groups, key, sizeof(key), sizeof(struct stall_group));
}

void stalls_add(struct stalls *stalls, const struct stall *stall)
{
	struct stall_group *group = stall->length_ns < MIN_STALL_NS ? NULL :
								      group_of(stalls, stall);

	if (!group)
		return;

	if (stall->length_ns > group->longest.length_ns)
		group->longest = *stall;
	group->count++;
	group->by_level[stall_level(stall->length_ns)]++;
	group->total_ns += stall->length_ns;
	if (group->nr_kept < (stalls->nr_kept < MAX_KEPT ? MAX_KEPT_IN_GROUP : MIN_KEPT_IN_GROUP)) {
		*append(group->kept, group->nr_kept) = *stall;
		stalls->nr_kept++;
	}
}

void stalls_free(struct stalls *stalls)
{
	map_for_each(struct stall_group, group, &stalls->groups)
		free(group->kept);
	map_free(&stalls->groups);
	free_each(stalls->paces);
	free_each(stalls->histories);
}
