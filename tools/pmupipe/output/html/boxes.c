// SPDX-License-Identifier: MIT
#include "boxes.h"
#include "budget.h"

#define CAPACITY		(2 * MAX_BOXES)
#define MAX_CLOSEUP_BOXES	(MAX_BOXES / 4)
/* With cells this wide, all of a lane is merged. */
#define ALL_BITS		64

void boxes_init(struct boxes *boxes, const struct closeups *closeups, size_t nr_lanes)
{
	*boxes = (struct boxes) {
		closeups, zeroed(CAPACITY, sizeof(struct box)),
		.latest = zeroed(nr_lanes, sizeof(size_t)), .nr_lanes = nr_lanes,
	};
}

void boxes_free(struct boxes *boxes)
{
	free(boxes->all);
	free(boxes->latest);
}

/* One that is longer than a cell stays as it is. */
static bool belong_together(const struct boxes *boxes, const struct box *one,
			    const struct box *other)
{
	unsigned int bits = boxes->cell_bits[!!one->closeup];

	if (one->lane != other->lane)
		return false;
	if (boxes->cell_bits[0] == ALL_BITS)
		return true;
	return bits && one->closeup == other->closeup &&
	       !((one->start_ns ^ other->start_ns) >> bits) &&
	       !((one->longest_ns | other->longest_ns) >> bits);
}

static void merge(struct box *into, const struct box *more)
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

static int compare_boxes(const void *a, const void *b)
{
	const struct box *left = a, *right = b;

	return (int)left->lane - (int)right->lane ?:
	       compare_u64(&left->start_ns, &right->start_ns);
}

/* Returns how many of those that remain are in closeups. */
static size_t merge_neighbours(struct boxes *boxes)
{
	size_t kept = 0, in_closeups = 0;

	for (const struct box *next = boxes->all; next < boxes->all + boxes->nr; next++) {
		if (kept && belong_together(boxes, &boxes->all[kept - 1], next)) {
			merge(&boxes->all[kept - 1], next);
			continue;
		}
		boxes->all[kept++] = *next;
		in_closeups += !!next->closeup;
	}
	boxes->nr = kept;
	return in_closeups;
}

void boxes_finish(struct boxes *boxes)
{
	unsigned int *bits = boxes->cell_bits;

	sort(boxes->all, boxes->nr, compare_boxes);
	for (;;) {
		size_t in_closeups = merge_neighbours(boxes);

		if (boxes->nr <= MAX_BOXES)
			break;
		bits[in_closeups > MAX_CLOSEUP_BOXES && bits[1] < bits[0]]++;
	}
	memset(boxes->latest, 0, boxes->nr_lanes * sizeof(*boxes->latest));
}

void boxes_add(struct boxes *boxes, struct box box)
{
	const struct closeup *closeup = closeups_find(boxes->closeups, box.start_ns,
						      box.end_ns);
	size_t *latest = &boxes->latest[box.lane];

	box.busy_ns = box.end_ns - box.start_ns;
	box.longest_ns = box.busy_ns;
	box.count = 1;
	box.closeup = closeup ? closeup - boxes->closeups->all + 1 : 0;
	if (*latest && belong_together(boxes, &boxes->all[*latest - 1], &box)) {
		merge(&boxes->all[*latest - 1], &box);
		return;
	}
	if (boxes->nr == CAPACITY)
		boxes_finish(boxes);
	boxes->all[boxes->nr++] = box;
	*latest = boxes->nr;
}
