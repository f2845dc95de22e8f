// SPDX-License-Identifier: MIT
/* Most threads never move, so their totals are added only once, at the end. */
#include "cgroup_totals.h"

static struct cgroup_total *total_of(struct cgroup_totals *totals, const struct cgroup *cgroup)
{
	struct cgroup_total *total = map_get(&totals->by_cgroup, cgroup->id, sizeof(*total));

	total->path = cgroup->path;
	return total;
}

static void add_unmoved(struct cgroup_totals *totals, const struct thread *thread)
{
	if (!thread->has_moved && thread->work.total)
		work_add(totals->description, &total_of(totals, thread->cgroup)->work,
			 &thread->work);
}

void cgroup_totals_place(struct cgroup_totals *totals, struct thread *thread,
			 const struct cgroup *cgroup)
{
	if (thread->cgroup && thread->cgroup != cgroup) {
		add_unmoved(totals, thread);
		thread->has_moved = true;
	}
	thread->cgroup = cgroup;
}

void cgroup_totals_add_moved(struct cgroup_totals *totals, const struct thread *thread,
			     const struct slice *slice)
{
	work_add_slice(totals->description, &total_of(totals, thread->cgroup)->work, slice);
}

static int compare_totals(const void *a, const void *b)
{
	const struct cgroup_total *left = *(struct cgroup_total *const *)a;
	const struct cgroup_total *right = *(struct cgroup_total *const *)b;

	return compare_u64(&right->work.total->time_ns, &left->work.total->time_ns) ?:
	       strcmp(left->path, right->path);
}

void cgroup_totals_finish(struct cgroup_totals *totals, const struct thread_table *table)
{
	for (size_t i = 0; i < table->nr_threads; i++) {
		const struct thread *thread = table->threads[i];

		if (!thread->cgroup || !thread->work.total)
			continue;
		add_unmoved(totals, thread);
		total_of(totals, thread->cgroup)->throttled_ns +=
			thread->states.ns[STATE_THROTTLED];
	}
	map_for_each(struct cgroup_total, total, &totals->by_cgroup)
		if (total->work.total)
			*append(totals->all, totals->nr) = total;
	sort(totals->all, totals->nr, compare_totals);
}

void cgroup_totals_free(struct cgroup_totals *totals)
{
	map_for_each(struct cgroup_total, total, &totals->by_cgroup)
		work_free(totals->description, &total->work);
	map_free(&totals->by_cgroup);
	free(totals->all);
}

bool cgroup_is_within(const struct cgroup *cgroup, const char *outer)
{
	size_t length = strcmp(outer, "/") != 0 ? strlen(outer) : 0;

	return !strncmp(cgroup->path, outer, length) &&
	       (!cgroup->path[length] || cgroup->path[length] == '/');
}
