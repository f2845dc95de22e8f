// SPDX-License-Identifier: MIT
#include "stalls.h"
#include "util/tree.h"

#define MAX_GROUPS		8192
/* Each group keeps the first number, and up to the second until all have kept the third. */
#define MIN_KEPT_IN_GROUP	32
#define MAX_KEPT_IN_GROUP	1024
#define MAX_KEPT		(16 << 10)

static int compare_pointers(const void *left, const void *right)
{
	return ((uintptr_t)left > (uintptr_t)right) - ((uintptr_t)left < (uintptr_t)right);
}

/* A group begins with a stall of its own. */
static int compare_kinds(const void *a, const void *b)
{
	const struct stall *left = a, *right = b;

	return compare_pointers(left->thread, right->thread) ?:
	       (int)left->cause - (int)right->cause ?:
	       left->cause == STALL_PREEMPTED ? compare_pointers(left->other, right->other) : 0;
}

static struct stall_group *group_of(struct stalls *stalls, const struct stall *stall)
{
	struct stall_group **found = tfind(stall, &stalls->tree, compare_kinds), *group;

	if (found || stalls->nr_groups == MAX_GROUPS)
		return found ? *found : NULL;
	group = zeroed(1, sizeof(*group));
	group->longest = *stall;
	checked(tsearch(group, &stalls->tree, compare_kinds));
	stalls->groups = grown(stalls->groups, stalls->nr_groups, sizeof(struct stall_group *));
	stalls->groups[stalls->nr_groups++] = group;
	return group;
}

void stalls_add(struct stalls *stalls, struct stall stall)
{
	uintptr_t rival = stall.cause == STALL_PREEMPTED ? (uintptr_t)stall.other : stall.cause;
	uint64_t hash = ((uintptr_t)stall.thread * 31 + rival) * UINT64_C(0x9e3779b97f4a7c15);
	struct stall_group **recent = &stalls->recent[(hash >> 32) % NR_RECENT_GROUPS], *group;

	if (stall.length_ns < MIN_STALL_NS)
		return;
	if (!*recent || compare_kinds(*recent, &stall))
		*recent = group_of(stalls, &stall);
	group = *recent;
	if (!group)
		return;

	if (stall.length_ns > group->longest.length_ns)
		group->longest = stall;
	group->count++;
	group->by_level[stall_level(stall.length_ns)]++;
	group->total_ns += stall.length_ns;
	if (group->nr_kept < (stalls->nr_kept < MAX_KEPT ? MAX_KEPT_IN_GROUP : MIN_KEPT_IN_GROUP)) {
		*append(group->kept, group->nr_kept) = stall;
		stalls->nr_kept++;
	}
}

static void free_group(void *member)
{
	struct stall_group *group = member;

	free(group->kept);
	free(group);
}

void stalls_free(struct stalls *stalls)
{
	tdestroy(stalls->tree, free_group);
	free(stalls->groups);
}
