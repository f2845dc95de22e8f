// SPDX-License-Identifier: MIT
#include "base/clock.h"
#include "ring.h"
#include "wait_page.h"

#define SMALLEST_PAGE	4096
/* So much is written between looks for another recorder, until one has answered. */
#define UNCLAIMED_BYTES	1024

void pmupipe_forget_announcements(struct pmupipe_thread *thread)
{
	if (thread->is_announced)
		memset(thread->announced, 0, sizeof(thread->announced));
	thread->is_announced = false;
}

void pmupipe_ring_set(struct pmupipe_thread *thread, uint8_t *ring)
{
	pmupipe_forget_announcements(thread);
	thread->ring = ring;
	thread->head = ring ? &thread->arena->header->rings[thread->ring_number].head : NULL;
	thread->cursor = NULL;
	thread->limit = NULL;
}

/* So that the faults of the first time round come here, where no span counts them. */
static uint64_t touch_ahead(struct pmupipe_thread *thread, uint64_t head)
{
	uint64_t end = roundup(head + 1, PMUPIPE_LARGEST_PAGE);

	for (uint64_t at = roundup(head, SMALLEST_PAGE); at < end; at += SMALLEST_PAGE)
		WRITE_ONCE(thread->ring[at], 0);
	return end;
}

bool pmupipe_ring_write(struct pmupipe_thread *thread, const void *packet, size_t bytes)
{
	const size_t size = PMUPIPE_ARENA_RING_BYTES;
	const struct pmupipe_arena_ring *shared;
	uint64_t head, end;
	size_t first;

	if (!thread->ring)
		return false;
	shared = &thread->arena->header->rings[thread->ring_number];
	head = shared->head;
	end = __atomic_load_n(&shared->tail, __ATOMIC_ACQUIRE) + size;
	/* The recorder that was offered the arena may have died without seeing it. */
	if (READ_ONCE(*pmupipe_wait_word()) && !thread->is_trial)
		thread->joined_state = ~READ_ONCE(*thread->state);
	if (head + bytes > end)
		return false;

	first = MIN(bytes, size - head % size);
	memcpy(thread->ring + head % size, packet, first);
	memcpy(thread->ring, (const uint8_t *)packet + first, bytes - first);
	head += bytes;
	end = MIN(end, roundup(head + 1, size));
	if (PMUPIPE_HAS_COUNTERS && head < size && thread->overhead.nr)
		end = touch_ahead(thread, head);
	if (thread->arena->next_ring && !(uint32_t)READ_ONCE(*thread->state))
		end = MIN(end, head + UNCLAIMED_BYTES);

	thread->cursor_to_head = head - (uintptr_t)(thread->ring + head % size);
	thread->limit = thread->ring + head % size + (end - head);
	pmupipe_ring_commit(thread, thread->ring + head % size);
	return true;
}

static bool announce_thread(struct pmupipe_thread *thread, struct pmupipe_writer packet)
{
	const struct pmupipe_thread_counters *counters = &thread->counters;
	struct pmupipe_span_thread record = {
		thread->own_tid, counters->way, counters->obstacle, counters->setup.events.nr,
	};

	for (uint32_t i = 0; i < record.nr_events; i++)
		record.events[i] = counters->setup.events.events[i].name;
	if (thread->proc_tid) {
		pmupipe_put_u32(&packet, PMUPIPE_PKT_PROC_TID);
		pmupipe_put_u32(&packet, sizeof(uint64_t));
		pmupipe_put_u64(&packet, thread->proc_tid);
	}
	pmupipe_put_span_thread(&packet, &record);
	if (PMUPIPE_HAS_COUNTERS && thread->overhead.nr)
		pmupipe_put_overheads(&packet, thread->overhead.events, thread->overhead.calls,
				      thread->overhead.nr);
	thread->is_announced = pmupipe_ring_write(thread, packet.data, packet.used);
	thread->announced[0] = thread->is_announced;
	return thread->is_announced;
}

static void put_path(struct pmupipe_writer *packet, const struct pmupipe_path *path)
{
	const char *kind = path->name + strlen(path->name) + 1;
	struct pmupipe_span_path record = {
		path->id, path->parent->id, path->name, path->backend ?: "", *kind,
	};

	if (record.kind) {
		record.type = kind + 1;
		record.shape = record.type + strlen(record.type) + 1;
		record.backend = path->backend ?: record.shape + strlen(record.shape) + 1;
	}
	pmupipe_put_span_path(packet, &record);
}

bool pmupipe_announce(struct pmupipe_thread *thread, const struct pmupipe_path *path)
{
	struct pmupipe_writer packet = { (uint8_t *)thread->packet, sizeof(thread->packet) };

	if (path == &pmupipe_overflow_path ||
	    (!thread->is_announced && !announce_thread(thread, packet)))
		return false;
	while (!pmupipe_is_announced(thread, path->id)) {
		const struct pmupipe_path *outermost = path;

		while (!pmupipe_is_announced(thread, outermost->parent->id))
			outermost = outermost->parent;
		packet.used = 0;
		put_path(&packet, outermost);
		if (!pmupipe_ring_write(thread, packet.data, packet.used))
			return false;
		thread->announced[outermost->id / 64] |= UINT64_C(1) << outermost->id % 64;
	}
	return true;
}

bool pmupipe_write_open(struct pmupipe_thread *thread, const struct pmupipe_frame *frame,
			const struct pmupipe_path *path)
{
	uint64_t now_ns = pmupipe_clock_ns(CLOCK_MONOTONIC_RAW);
	const struct {
		struct pmupipe_pkt_header header;
		struct pmupipe_span_open open;
	} packet = {
		{ PMUPIPE_PKT_SPAN_OPEN, sizeof(packet.open) },
		{
			.path = path ? path->id : 0,
			.flags = PMUPIPE_OPEN_DETACHED | (path ? 0 : PMUPIPE_OPEN_ENDED),
			.start_ns = frame->start_ns,
			/* The thread's clock may be a little ahead. */
			.seen_ns = MAX(now_ns, frame->start_ns),
			.left_path = frame->path_id,
		},
	};

	return pmupipe_announce(thread, path ?: &pmupipe_root_path) &&
	       pmupipe_ring_write(thread, &packet, sizeof(packet));
}

void pmupipe_write_open_frames(struct pmupipe_thread *thread)
{
	for (const struct pmupipe_frame *frame = thread->top; frame != thread->frames; frame--) {
		if (!(frame->flags & (PMUPIPE_FRAME_UNRECORDED | PMUPIPE_RUN_ADOPTED)) &&
		    frame->token != PMUPIPE_TOKEN_ENDED &&
		    !pmupipe_write_open(thread, frame, frame->path))
			pmupipe_arena_count_drops(thread->arena, 1, PMUPIPE_DROP_RING_FULL);
		pmupipe_clear_slot(frame);
	}
}
