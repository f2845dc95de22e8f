// SPDX-License-Identifier: MIT
#include "rings.h"

struct queued_chunk {
	struct chunk chunk;

	STAILQ_ENTRY(queued_chunk) link;
};

static struct ring *new_ring(struct capture *capture, unsigned int cpu)
{
	size_t nr_events = capture->description->nr_events;
	struct ring *ring = zeroed(1, sizeof(*ring));

	ring->capture = capture;
	ring->core_type = description_core_type(capture->description, cpu);
	ring->events = zeroed(nr_events, sizeof(*ring->events));
	ring->software_sums = zeroed(nr_events, sizeof(*ring->software_sums));
	ring->next.cpu = cpu;
	ring->next.events = zeroed(2 * nr_events, sizeof(struct event_count));
	ring->sample.events = ring->next.events + nr_events;
	STAILQ_INIT(&ring->queue);
	return ring;
}

static void drop_chunk(struct ring *ring)
{
	struct queued_chunk *first = STAILQ_FIRST(&ring->queue);

	STAILQ_REMOVE_HEAD(&ring->queue, link);
	free(first);
}

void rings_free(struct rings *rings)
{
	for (unsigned int cpu = 0; cpu < PMUPIPE_MAX_CPUS; cpu++) {
		struct ring *ring = rings->by_cpu[cpu];

		if (!ring)
			continue;
		while (!STAILQ_EMPTY(&ring->queue))
			drop_chunk(ring);
		free(ring->events);
		free(ring->software_sums);
		free(ring->next.events);
		free(ring->notices.data);
		free(ring->payload.data);
		free(ring);
	}
	free(rings->heap.all);
	map_free(&rings->placements);
	*rings = (struct rings) { rings->capture, rings->preloader };
}

static bool find_chunk(struct rings *rings, struct ring *ring)
{
	const struct chunk *chunk = &rings->scanned;

	if (ring->loaded_offset >= rings->capture->last_ring_chunks[ring->next.cpu])
		return false;
	while (STAILQ_EMPTY(&ring->queue) && chunk_next(rings->capture, &rings->scanned)) {
		struct queued_chunk *queued;

		if (chunk_type(chunk) != PMUPIPE_CHUNK_RING ||
		    chunk->header.source >= PMUPIPE_MAX_CPUS ||
		    !rings->by_cpu[chunk->header.source])
			continue;
		queued = zeroed(1, sizeof(*queued));
		queued->chunk = *chunk;
		STAILQ_INSERT_TAIL(&rings->by_cpu[chunk->header.source]->queue, queued, link);
	}
	return !STAILQ_EMPTY(&ring->queue);
}

static void load_chunk(struct rings *rings, struct ring *ring)
{
	struct chunk chunk = STAILQ_FIRST(&ring->queue)->chunk;
	bool is_sound = rings->preloader ?
			preloader_load(rings->preloader, &chunk, &ring->payload) :
			chunk_load(ring->capture, &chunk, &ring->payload);

	drop_chunk(ring);
	ring->loaded_offset = chunk.offset;
	if (rings->preloader && find_chunk(rings, ring))
		preloader_ask(rings->preloader, &STAILQ_FIRST(&ring->queue)->chunk);
	if (!is_sound)
		return;
	/* A stream may begin on rings that have been read from, so the first can start anywhere. */
	if (ring->position && ring->position != chunk.header.position) {
		ring->capture->description->is_damaged = true;
		ring_forget(ring);
	}
	ring->position = chunk.header.position + ring->payload.used;
	ring->unread = (struct pmupipe_reader) { ring->payload.data, ring->payload.used };
}

/* Returns false if there is nothing more to deliver. */
static bool refill(struct rings *rings, struct ring *ring)
{
	struct description *description = rings->capture->description;

	ring->notices.used = 0;
	ring->delivered_bytes = 0;
	while (!ring_decode(ring,
			    needs_software(description) ? NULL : rings->handler->coalescing)) {
		if (find_chunk(rings, ring)) {
			load_chunk(rings, ring);
			continue;
		}
		/* In a cut file, one CPU's last chunk may be missing while another's is there. */
		if (!description->has_end && !description->is_live)
			description->whole_until_ns = MIN(description->whole_until_ns,
							  ring->decoder.since_ns);
		return ring->notices.used;
	}
	return true;
}

static const struct ring_notice *next_notice(const struct ring *ring)
{
	if (ring->delivered_bytes == ring->notices.used)
		return NULL;
	return (void *)(ring->notices.data + ring->delivered_bytes);
}

static uint64_t next_time_ns(const struct ring *ring)
{
	if (ring->slice_is_due)
		return ring->slice.start_ns;
	return next_notice(ring) ? next_notice(ring)->timestamp_ns : ring->due_ns;
}

static struct heap_key ring_key(const struct ring *ring)
{
	return (struct heap_key) { next_time_ns(ring), ring->next.cpu };
}

static void deliver_notice(const struct record_handler *handler, const struct ring *ring,
			   const struct ring_notice *notice)
{
	if (notice->kind == NOTICE_CPU && handler->on_cpu)
		handler->on_cpu(handler->context, ring->next.cpu, notice->period_ns);
	else if (notice->kind == NOTICE_TASK && handler->on_task)
		handler->on_task(handler->context, &notice->task);
	else if (notice->kind == NOTICE_GAP && handler->on_gap)
		handler->on_gap(handler->context, &notice->gap);
	else if (notice->kind == NOTICE_FAULTS && handler->on_faults)
		handler->on_faults(handler->context, &notice->faults);
}

/* Delivers a ring's next record. Returns false after its last. */
static bool step(struct rings *rings, struct ring *ring)
{
	const struct record_handler *handler = rings->handler;

	if (ring->slice_is_due) {
		ring->slice_is_due = false;
		if (needs_software(rings->capture->description))
			software_complete_slice(rings, ring);
		if (handler->on_slice)
			handler->on_slice(handler->context, &ring->slice);
		return true;
	}
	if (next_notice(ring)) {
		deliver_notice(handler, ring, next_notice(ring));
		ring->delivered_bytes += sizeof(struct ring_notice);
		return true;
	}
	if (ring->sample_is_due && needs_software(rings->capture->description))
		software_complete_sample(ring);
	if (ring->sample_is_due && handler->on_sample)
		handler->on_sample(handler->context, &ring->sample);
	ring->sample_is_due = false;
	return refill(rings, ring);
}

void rings_deliver(struct rings *rings, uint64_t until_ns)
{
	struct heap *heap = &rings->heap;
	struct ring *ring;

	while ((ring = heap_due(heap, until_ns))) {
		uint64_t now_ns = heap->all->key.time_ns;
		bool has_more;

		do
			has_more = step(rings, ring);
		while (has_more && next_time_ns(ring) <= now_ns);
		if (has_more)
			heap_replace(heap, ring_key(ring), ring);
		else
			heap_pop(heap);
	}
}

void rings_begin(struct rings *rings, const struct record_handler *handler)
{
	struct capture *capture = rings->capture;
	unsigned int cpu;

	if (!capture->description->is_live)
		rings_free(rings);
	rings->handler = handler;
	rings->scanned = capture_start(capture);
	for (cpu = 0; cpu < PMUPIPE_MAX_CPUS; cpu++)
		if (capture->last_ring_chunks[cpu] && !rings->by_cpu[cpu])
			rings->by_cpu[cpu] = new_ring(capture, cpu);
	for (cpu = 0; cpu < PMUPIPE_MAX_CPUS; cpu++) {
		struct ring *ring = rings->by_cpu[cpu];

		if (!ring)
			continue;
		ring->loaded_offset = 0;
		ring->wants_functions = handler->on_sample;
		ring->names = (struct name_cursor) {};
		if (refill(rings, ring))
			heap_push(&rings->heap, ring_key(ring), ring);
	}
}
