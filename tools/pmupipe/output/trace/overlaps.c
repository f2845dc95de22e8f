// SPDX-License-Identifier: MIT
#include "overlaps.h"
#include "util/buffer.h"

/* Past so many on one thread, spans stay in its own lane. */
#define MAX_LANES	1000

struct placed_span {
	uint64_t id;
	uint64_t end_ns;
	bool on_timeline;
};

struct thread_lanes {
	struct lane {
		uint32_t number;
		struct buffer stack;	/* of placed spans */
	} *all;
	size_t nr;
};

struct moved_span {
	uint64_t id;
	uint32_t lane;
};

/* The innermost span that is open at the start of @span, or NULL. */
static const struct placed_span *top_of(struct lane *lane, const struct span *span)
{
	for (; lane->stack.used; lane->stack.used -= sizeof(struct placed_span)) {
		const struct placed_span *top = (void *)(lane->stack.data + lane->stack.used);

		if (top[-1].end_ns > span->start_ns || top[-1].id == span->parent_id)
			return top - 1;
	}
	return NULL;
}

/* On a timeline, a span is within its owner and no other, whatever their times are. */
static bool fits(const struct placed_span *top, const struct span *span, bool needs_parent)
{
	if (top && top->id == span->parent_id)
		return top->end_ns >= span->end_ns;
	return !needs_parent &&
	       (!top || (top->end_ns >= span->end_ns &&
			 !(top->on_timeline && span->flags & SPAN_ON_TIMELINE)));
}

static struct lane *find_lane(struct thread_lanes *lanes, const struct span *span)
{
	for (int needs_parent = !!span->parent_id; needs_parent >= 0; needs_parent--)
		for (size_t i = 0; i < lanes->nr; i++)
			if (fits(top_of(&lanes->all[i], span), span, needs_parent))
				return &lanes->all[i];
	return lanes->nr == MAX_LANES ? lanes->all : NULL;
}

uint32_t overlaps_begin(struct overlaps *overlaps, const struct span *span)
{
	const struct placed_span placed = { span->id, span->end_ns,
					    span->flags & SPAN_ON_TIMELINE };
	const uint64_t key[] = { span->client->pid, span->thread };
	struct thread_lanes *lanes = map_get_key(&overlaps->threads, key, sizeof(key),
						 sizeof(*lanes));
	struct lane *lane = find_lane(lanes, span);
	struct moved_span *moved;
	bool is_new = !lane;

	if (is_new) {
		lane = append(lanes->all, lanes->nr);
		lane->number = lanes->nr > 1 ? ++overlaps->nr_lanes : 0;
	}
	buffer_add(&lane->stack, &placed, sizeof(placed));
	if (lane->number) {
		moved = map_get(&overlaps->moved, span->id, sizeof(*moved));
		moved->lane = lane->number;
	}
	return is_new ? lane->number : 0;
}

uint32_t overlaps_end(struct overlaps *overlaps, const struct span *span)
{
	struct moved_span *moved = map_find(&overlaps->moved, span->id);
	uint32_t lane = moved ? moved->lane : 0;

	if (moved)
		map_remove(&overlaps->moved, moved);
	return lane;
}

void overlaps_free(struct overlaps *overlaps)
{
	map_for_each(struct thread_lanes, lanes, &overlaps->threads) {
		for (size_t i = 0; i < lanes->nr; i++)
			free(lanes->all[i].stack.data);
		free(lanes->all);
	}
	map_free(&overlaps->threads);
}
