// SPDX-License-Identifier: MIT
/* Puts spans on a service's timeline. Its thread reads the rings, as a recorder would. */
#include <errno.h>
#include <stdlib.h>

#include "process.h"
#include "producer/service.h"
#include "publisher.h"
#include "translator.h"

/* A program without spans links none of their code. */
#pragma weak pmupipe_local_use
#pragma weak pmupipe_local_retire
#pragma weak pmupipe_local_resume_later

struct publisher {
	struct pmupipe_source source;
	struct pmupipe_service *service;
	/* Of the current connection. */
	struct reading {
		struct pmupipe_arena *arena;
		unsigned int nr_rings;
		unsigned int next_ring;
		uint64_t activation;
		uint64_t drops_counted;
		int64_t nr_detached;	/* that have yet to end */
		bool is_finished;
	} reading;
	struct pmupipe_translator translators[PMUPIPE_ARENA_RINGS];
};

static struct reading *reading_of(struct pmupipe_source *source)
{
	return &((struct publisher *)source)->reading;
}

/* A recorder gets more from the rings than a timeline holds, so its service makes way. */
static void on_switched(struct pmupipe_source *source, struct pmupipe_service *service, bool active)
{
	struct reading *reading = reading_of(source);
	enum pmupipe_consumer consumer = PMUPIPE_NR_CONSUMERS;

	if (active && !reading->is_finished) {
		const struct pmupipe_connection *connection = &service->run->connection;
		bool is_known = connection->file_only || service->state == PMUPIPE_SERVICE_ACTIVE;

		consumer = service->is_default && is_known && !connection->session.is_recorder ?
			   PMUPIPE_DEFAULT_SERVICE : PMUPIPE_ANY_SERVICE;
	}
	if (active || reading->arena)
		reading->arena = pmupipe_local_use(reading->arena, consumer);
}

static void on_disconnected(struct pmupipe_source *source)
{
	struct reading *reading = reading_of(source);

	for (unsigned int i = 0; i < reading->nr_rings; i++)
		pmupipe_translator_reset(&((struct publisher *)source)->translators[i]);
	if (reading->arena)
		pmupipe_local_retire(reading->arena);
	*reading = (struct reading) {};
}

static void on_activated(struct pmupipe_source *source, struct pmupipe_service *service)
{
	struct reading *reading = reading_of(source);

	/* So that an empty timeline does not pass for a whole one. */
	if (!reading->activation++ && !reading->arena)
		pmupipe_source_count_drops(service, 1);
}

static int write_messages(void *service, const struct pmupipe_message *messages, size_t count)
{
	return pmupipe_source_write(service, messages, count);
}

/* False if the service has no more room. */
static bool translate(struct publisher *publisher, unsigned int ring, struct pmupipe_packet packet)
{
	struct reading *reading = &publisher->reading;
	const struct pmupipe_message_sink sink = {
		write_messages, publisher->service, reading->activation, &reading->nr_detached,
	};
	int err = pmupipe_translate(&publisher->translators[ring], packet, &sink);

	if (err && err != -ENOBUFS)
		pmupipe_source_count_drops(publisher->service, 1);
	return err != -ENOBUFS;
}

static void copy_out(const uint8_t *ring, uint64_t position, void *to, size_t length)
{
	size_t at = position % PMUPIPE_ARENA_RING_BYTES;
	size_t first = MIN(length, PMUPIPE_ARENA_RING_BYTES - at);

	memcpy(to, ring + at, first);
	memcpy((uint8_t *)to + first, ring, length - first);
}

static bool translate_ring(struct publisher *publisher, unsigned int number)
{
	const struct pmupipe_arena *arena = publisher->reading.arena;
	struct pmupipe_arena_ring *ring = &arena->header->rings[number];
	uint64_t head = __atomic_load_n(&ring->head, __ATOMIC_ACQUIRE), tail = ring->tail;
	uint8_t bytes[PMUPIPE_MAX_SPAN_PACKET_BYTES];
	struct pmupipe_pkt_header framing;

	for (; tail < head; tail += sizeof(framing) + framing.length) {
		copy_out(arena->rings[number], tail, &framing, sizeof(framing));
		framing.length = MIN(framing.length, sizeof(bytes));
		copy_out(arena->rings[number], tail + sizeof(framing), bytes, framing.length);
		if (!translate(publisher, number,
			       (struct pmupipe_packet) { framing.type, { bytes, framing.length } }))
			break;
	}
	__atomic_store_n(&ring->tail, tail, __ATOMIC_RELEASE);
	return tail == head;
}

static void translate_slots(struct publisher *publisher, unsigned int ring)
{
	const struct pmupipe_arena_slot *slot =
		pmupipe_ring_slots(publisher->reading.arena->rings[ring]) + 1;

	for (int depth = 1; depth <= PMUPIPE_MAX_SPAN_DEPTH; depth++, slot++) {
		struct pmupipe_span_open open = {
			.start_ns = __atomic_load_n(&slot->start_ns, __ATOMIC_ACQUIRE),
		};
		uint64_t path_and_flags = __atomic_load_n(&slot->path_and_flags, __ATOMIC_RELAXED);

		if (!path_and_flags)
			break;
		open.path = path_and_flags;
		open.seen_ns = open.start_ns;
		if (open.start_ns && pmupipe_slot_is_span(path_and_flags) &&
		    !translate(publisher, ring, (struct pmupipe_packet) {
				PMUPIPE_PKT_SPAN_OPEN, { (const uint8_t *)&open, sizeof(open) } }))
			pmupipe_source_count_drops(publisher->service, 1);
	}
}

static void on_poll(struct pmupipe_source *source, struct pmupipe_service *service)
{
	struct publisher *publisher = (struct publisher *)source;
	struct reading *reading = &publisher->reading;
	bool is_last, has_room = true;
	unsigned int nr_rings;
	uint64_t drops;

	if (reading->is_finished || pmupipe_service_get_state(service) != PMUPIPE_SERVICE_ACTIVE)
		return;
	/* The ack may have told who the server is, or another service may have made way. */
	pmupipe_lock(service);
	is_last = service->run->stop_ns;
	on_switched(source, service, !is_last);
	pmupipe_unlock(service);
	if (!reading->arena)
		return;

	nr_rings = __atomic_load_n(&reading->arena->header->nr_rings, __ATOMIC_ACQUIRE);
	reading->nr_rings = nr_rings;
	/* In turn, so that one busy thread does not take all the room. */
	for (unsigned int i = 0; has_room && i < nr_rings; i++)
		has_room = translate_ring(publisher, reading->next_ring++ % nr_rings);

	reading->is_finished = is_last && has_room;
	for (unsigned int i = 0; reading->is_finished && i < nr_rings; i++)
		translate_slots(publisher, i);
	drops = __atomic_load_n(&reading->arena->header->drops, __ATOMIC_RELAXED) +
		(reading->is_finished ? MAX(reading->nr_detached, 0) : 0);
	pmupipe_source_count_drops(service, drops - reading->drops_counted);
	reading->drops_counted = drops;
}

static void on_forked(struct pmupipe_source *source, bool will_resume)
{
	struct publisher *publisher = (struct publisher *)source;

	/* The translators may be half changed, so they are not even freed. */
	memset(publisher->translators, 0,
	       publisher->reading.nr_rings * sizeof(*publisher->translators));
	publisher->reading = (struct reading) {};
	if (will_resume && publisher->service->is_default)
		pmupipe_local_resume_later(publisher->service->resume_default);
}

static void on_destroyed(struct pmupipe_source *source)
{
	on_disconnected(source);
	free(source);
}

int pmupipe_publish_spans(struct pmupipe_service *service)
{
	struct publisher *publisher;

	if (!pmupipe_local_use)
		return 0;
	publisher = calloc(1, sizeof(*publisher));
	if (!publisher)
		return -ENOMEM;
	publisher->service = service;
	publisher->source = (struct pmupipe_source) {
		.switched = on_switched,
		.connected = on_disconnected,
		.disconnected = on_disconnected,
		.activated = on_activated,
		.poll = on_poll,
		.forked = on_forked,
		.destroyed = on_destroyed,
	};
	pmupipe_source_attach(service, &publisher->source);
	return 0;
}
