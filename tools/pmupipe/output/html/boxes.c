// SPDX-License-Identifier: MIT
#include <sys/param.h>

#include "boxes.h"
#include "budget.h"
#include "util/tree.h"

#define CAPACITY		(2 * MAX_SLICES)
#define MAX_CLOSEUP_SLICES	(MAX_SLICES / 4)
/* With cells this wide, all of a lane is merged. */
#define ALL_BITS		64

void slices_init(struct slices *slices, const struct closeups *closeups, size_t nr_lanes)
{
	*slices = (struct slices) {
		closeups, zeroed(CAPACITY, sizeof(struct slice)),
		.latest = zeroed(nr_lanes, sizeof(size_t)), .nr_lanes = nr_lanes,
	};
}

void slices_free(struct slices *slices)
{
	free(slices->all);
	free(slices->latest);
}

/* One that is longer than a cell stays as it is. */
static bool belong_together(const struct slices *slices, const struct slice *one,
			    const struct slice *other)
{
	unsigned int bits = slices->cell_bits[!!one->closeup];

	if (one->lane != other->lane)
		return false;
	if (slices->cell_bits[0] == ALL_BITS)
		return true;
	return bits && one->closeup == other->closeup &&
	       !((one->start_ns ^ other->start_ns) >> bits) &&
	       !((one->longest_ns | other->longest_ns) >> bits);
}

static void merge(struct slice *into, const struct slice *more)
{
	into->start_ns = MIN(into->start_ns, more->start_ns);
	into->end_ns = MAX(into->end_ns, more->end_ns);
	into->busy_ns += more->busy_ns;
	into->count += MIN(more->count, UINT32_MAX - into->count);
	if (more->longest_ns > into->longest_ns) {
		into->longest_ns = more->longest_ns;
		into->subject = more->subject;
		into->unfinished = more->unfinished;
	}
}

static int compare_slices(const void *a, const void *b)
{
	const struct slice *left = a, *right = b;

	return (int)left->lane - (int)right->lane ?:
	       compare_keys(&left->start_ns, &right->start_ns);
}

/* Returns how many of those that remain are in closeups. */
static size_t merge_neighbours(struct slices *slices)
{
	size_t kept = 0, in_closeups = 0;

	for (const struct slice *next = slices->all; next < slices->all + slices->nr; next++) {
		if (kept && belong_together(slices, &slices->all[kept - 1], next)) {
			merge(&slices->all[kept - 1], next);
			continue;
		}
		slices->all[kept++] = *next;
		in_closeups += !!next->closeup;
	}
	slices->nr = kept;
	return in_closeups;
}

void slices_finish(struct slices *slices)
{
	unsigned int *bits = slices->cell_bits;

	qsort(slices->all, slices->nr, sizeof(*slices->all), compare_slices);
	for (;;) {
		size_t in_closeups = merge_neighbours(slices);

		if (slices->nr <= MAX_SLICES)
			break;
		bits[in_closeups > MAX_CLOSEUP_SLICES && bits[1] < bits[0]]++;
	}
	memset(slices->latest, 0, slices->nr_lanes * sizeof(*slices->latest));
}

void slices_add(struct slices *slices, struct slice slice)
{
	const struct closeup *closeup = closeups_find(slices->closeups, slice.start_ns,
						      slice.end_ns);
	size_t *latest = &slices->latest[slice.lane];

	slice.busy_ns = slice.end_ns - slice.start_ns;
	slice.longest_ns = slice.busy_ns;
	slice.count = 1;
	slice.closeup = closeup ? closeup - slices->closeups->all + 1 : 0;
	if (*latest && belong_together(slices, &slices->all[*latest - 1], &slice)) {
		merge(&slices->all[*latest - 1], &slice);
		return;
	}
	if (slices->nr == CAPACITY)
		slices_finish(slices);
	slices->all[slices->nr++] = slice;
	*latest = slices->nr;
}
