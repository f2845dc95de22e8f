// SPDX-License-Identifier: MIT
/* Works out perf's software events from the slices, which must come in the order of time. */
#include "rings.h"

struct placement {
	uint64_t tid;
	uint32_t cpu;
	uint32_t migrations;
	bool is_known;
};

/* Returns how often the owner has moved since its last slice. */
static uint32_t follow_moves(struct rings *rings, struct ring *ring)
{
	struct slice *slice = &ring->slice;
	struct placement *place = map_find(&rings->placements, ring->last_tid);
	struct owner *owner = &slice->owner;
	uint32_t moves;

	if (place && slice->prev_state == PREV_STATE_EXITED)
		map_remove(&rings->placements, place);
	ring->last_tid = owner->tid;
	if (owner->kind != OWNER_THREAD)
		return 0;
	place = map_get(&rings->placements, owner->tid, sizeof(*place));
	if (ring->capture->description->is_from_perf)
		owner->migrations =
			place->migrations + (place->is_known && place->cpu != slice->cpu);
	moves = place->is_known ? owner->migrations - MIN(owner->migrations, place->migrations) : 0;
	*place = (struct placement) { owner->tid, slice->cpu, owner->migrations, true };
	return moves;
}

void software_complete_slice(struct rings *rings, struct ring *ring)
{
	const struct description *description = ring->capture->description;
	struct slice *slice = &ring->slice;
	enum owner_kind kind = slice->owner.kind;
	bool is_outside = description->is_of_program && kind == OWNER_FOREIGN;
	uint64_t time_ns = slice->end_ns - slice->start_ns;
	const uint64_t counts[] = {
		[SOFTWARE_TASK_CLOCK - FIRST_SOFTWARE] = is_outside || kind == OWNER_IDLE ? 0 :
											    time_ns,
		[SOFTWARE_CPU_CLOCK - FIRST_SOFTWARE] = is_outside ? 0 : time_ns,
		[SOFTWARE_PAGE_FAULTS - FIRST_SOFTWARE] = ring->minor_faults + ring->major_faults,
		[SOFTWARE_MINOR_FAULTS - FIRST_SOFTWARE] = ring->minor_faults,
		[SOFTWARE_MAJOR_FAULTS - FIRST_SOFTWARE] = ring->major_faults,
		[SOFTWARE_CONTEXT_SWITCHES - FIRST_SOFTWARE] = slice->switched_in && !is_outside,
		[SOFTWARE_CPU_MIGRATIONS - FIRST_SOFTWARE] = follow_moves(rings, ring),
	};

	ring->minor_faults = 0;
	ring->major_faults = 0;
	if (kind == OWNER_UNKNOWN)
		return;
	ring->known_ns += time_ns;
	for (size_t i = 0; description->has_software_events && i < description->nr_events; i++) {
		size_t which = description->events[i].code - FIRST_SOFTWARE;

		if (which >= ARRAY_SIZE(counts))
			continue;
		slice->events[i] = (struct event_count) { counts[which], time_ns, 0, true };
		ring->software_sums[i] += counts[which];
	}
}

void software_complete_sample(struct ring *ring)
{
	const struct description *description = ring->capture->description;
	struct sample *sample = &ring->sample;

	for (size_t i = 0; description->has_software_events && i < description->nr_events; i++) {
		if (!is_software(description->events[i].code))
			continue;
		sample->events[i] = (struct event_count) {
			ring->software_sums[i],
			MIN(ring->known_ns, sample->end_ns - sample->start_ns),
			0,
			ring->known_ns || sample->start_ns == sample->end_ns,
		};
		ring->software_sums[i] = 0;
	}
	ring->known_ns = 0;
}
