// SPDX-License-Identifier: MIT
#include "codec/ring_decoder.h"
#include "window.h"

/* A place between two packets where no counts are owed. */
struct cut {
	size_t at;
	size_t opening;		/* the last start or mark up to there */
	uint64_t timestamp_ns;
	bool is_set;
};

struct walk {
	struct pmupipe_reader packets;
	struct pmupipe_ring_decoder decoder;
	struct pmupipe_ring_item item;
	size_t at;		/* of @item */
};

static bool step(struct walk *walk)
{
	walk->at = walk->packets.at;
	if (!pmupipe_get_packet(&walk->packets, &walk->item.packet))
		return false;
	pmupipe_ring_decode(&walk->decoder, &walk->item);
	return true;
}

static bool is_opening(const struct pmupipe_ring_item *item)
{
	return item->kind == PMUPIPE_RING_STATE &&
	       (item->why == PMUPIPE_STATE_START || item->why == PMUPIPE_STATE_MARK);
}

static bool is_rest(const struct pmupipe_ring_item *item)
{
	if (item->kind == PMUPIPE_RING_STATE)
		return item->why == PMUPIPE_STATE_OFFLINE;
	return item->kind == PMUPIPE_RING_GAP &&
	       (item->why == PMUPIPE_GAP_IDLE || item->why == PMUPIPE_GAP_PAUSED);
}

/*
 * The last cut up to @from_ns, unless the CPU then slept or was offline, perhaps for hours:
 * then the next, which is not set if there is none.
 */
static struct cut find_start(struct pmupipe_reader packets, uint64_t from_ns)
{
	struct walk walk = { packets };
	struct cut cut = {};
	bool has_slept = false;

	while (step(&walk)) {
		const struct pmupipe_ring_item *item = &walk.item;
		uint64_t timestamp_ns = item->sample.timestamp_ns;

		has_slept |= is_rest(item);
		if (item->kind != PMUPIPE_RING_SAMPLE && !is_opening(item))
			continue;
		if (cut.is_set && timestamp_ns > from_ns && !has_slept)
			return cut;
		cut = is_opening(item) ? (struct cut) { walk.at, walk.at, timestamp_ns, true } :
		      (struct cut) { walk.packets.at, cut.opening, timestamp_ns, true };
		has_slept = false;
		if (timestamp_ns > from_ns)
			return cut;
	}
	return (struct cut) {};
}

/* Adds the packet at @at, as of another time, and returns the copy. */
static void *repeat(struct buffer *out, const uint8_t *packets, size_t at, uint64_t timestamp_ns)
{
	const struct pmupipe_pkt_sample *packet = (const void *)(packets + at);
	size_t bytes = sizeof(packet->header) + packet->header.length;
	struct pmupipe_pkt_sample *copy = memcpy(buffer_end(out, bytes), packet, bytes);

	copy->timestamp_ns = timestamp_ns;
	out->used += bytes;
	return copy;
}

#define NOWHERE	SIZE_MAX

/* Writes a mark as the module would have: the state, the tasks, and who runs. */
static void add_mark(struct buffer *out, const uint8_t *packets, struct cut cut)
{
	const struct pmupipe_reader before = { packets, cut.at, cut.opening };
	size_t state = NOWHERE, waiting = NOWHERE, owner = NOWHERE;
	struct walk walk = { before };
	struct pmupipe_pkt_switch *running;
	struct pmupipe_pkt_state *mark;

	while (step(&walk)) {
		if (walk.item.kind == PMUPIPE_RING_STATE) {
			state = walk.at;
			waiting = NOWHERE;
		} else if (walk.item.kind == PMUPIPE_RING_WAITING) {
			waiting = walk.at;
		} else if (walk.item.kind == PMUPIPE_RING_SWITCH) {
			owner = walk.at;
		} else if (walk.item.kind == PMUPIPE_RING_SWITCH_GAP) {
			owner = NOWHERE;
		}
	}
	if (state == NOWHERE)
		return;
	mark = repeat(out, packets, state, cut.timestamp_ns);
	mark->reason = PMUPIPE_STATE_MARK;
	if (waiting != NOWHERE)
		repeat(out, packets, waiting, cut.timestamp_ns);

	for (walk = (struct walk) { before }; step(&walk);) {
		struct pmupipe_pkt_task *task;

		if (walk.item.kind != PMUPIPE_RING_TASK)
			continue;
		task = repeat(out, packets, walk.at, cut.timestamp_ns);
		task->reason = PMUPIPE_TASK_SEEN;
	}
	if (owner == NOWHERE)
		return;

	/* Without its pairs, which are in a sample before the cut. */
	running = repeat(out, packets, owner, cut.timestamp_ns);
	out->used = (uint8_t *)(running + 1) - out->data;
	running->header.type = PMUPIPE_PKT_SWITCH;
	running->header.length = sizeof(*running) - sizeof(running->header);
	running->departure = PMUPIPE_DEPARTURE_NONE;
}

/* After the first sample from @to_ns on, or else the last. */
static size_t find_end(struct pmupipe_reader packets, uint64_t to_ns)
{
	struct walk walk = { packets };
	size_t end = packets.size;

	while (step(&walk)) {
		if (walk.item.kind != PMUPIPE_RING_SAMPLE)
			continue;
		end = walk.packets.at;
		if (walk.item.sample.timestamp_ns >= to_ns)
			break;
	}
	return end;
}

static uint64_t overwritten_ns(struct pmupipe_reader packets, uint64_t from_ns)
{
	struct walk walk = { packets };

	if (!step(&walk) || walk.item.why != PMUPIPE_STATE_MARK)
		return 0;
	return MAX(walk.item.sample.timestamp_ns, from_ns) - from_ns;
}

uint64_t ring_window_cut(struct buffer *out, struct pmupipe_reader packets, struct window window)
{
	uint64_t missing_ns = overwritten_ns(packets, window.from_ns);
	struct cut start = find_start(packets, window.from_ns);

	out->used = 0;
	if (!start.is_set)
		return 0;
	add_mark(out, packets.data, start);
	packets.at = start.at;
	buffer_add(out, packets.data + start.at, find_end(packets, window.to_ns) - start.at);
	return missing_ns;
}
