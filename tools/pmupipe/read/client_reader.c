// SPDX-License-Identifier: MIT
/* Goes through a capture in the order of the file, and puts clients' packets together again. */
#include "capture.h"
#include "codec/timeline.h"

#define MAX_PENDING_BYTES	(PMUPIPE_PKT_HEADER_BYTES + PMUPIPE_PKT_MAX_BYTES)

/* A packet's chunks are adjacent in the file, so one buffer serves all clients. */
struct visit {
	struct capture *capture;
	const struct capture_visitor *visitor;
	struct buffer payload;
	struct buffer pending;
	struct peer *peer;	/* whose those are */
	bool after_hole;
};

static void take_packet(struct visit *visit, struct pmupipe_packet packet)
{
	struct pmupipe_reader body = packet.body;
	struct peer *peer = visit->peer;

	peer->thread_id_bytes = peer->thread_id_bytes ?: PMUPIPE_THREAD_ID_BYTES;
	if (packet.type == PMUPIPE_PKT_TIMELINE_DIRECTORY) {
		int result = pmupipe_get_timeline_directory(&body);

		packet.body.failed = result < 0;
		peer->thread_id_bytes = result > 0 ? (unsigned int)result : peer->thread_id_bytes;
	}
	visit->visitor->on_packet(visit->visitor->context, peer, &packet, visit->after_hole);
	visit->capture->description->is_damaged |= packet.body.failed;
	visit->after_hole = false;
}

static void take_packets(struct visit *visit)
{
	struct pmupipe_reader stream = {
		visit->pending.data, visit->pending.used, 0,
		visit->peer->said.flags & PMUPIPE_PEER_BIG_ENDIAN,
	};
	struct pmupipe_packet packet;

	/* In file-only mode, Arm NN writes an empty packet of type 0 for each idle second. */
	while (pmupipe_get_packet(&stream, &packet))
		if (packet.type || packet.body.size)
			take_packet(visit, packet);
	buffer_consume(&visit->pending, stream.at);
}

/* Returns false if it shows damage. */
static bool add_client_chunk(struct visit *visit, const struct chunk *chunk, struct peer *peer)
{
	uint64_t end = chunk->header.position + visit->payload.used;
	bool is_adjacent = chunk->header.position == peer->next, is_sound = is_adjacent;

	peer->reached = MAX(peer->reached, end);
	if (chunk_type(chunk) == PMUPIPE_CHUNK_CLIENT) {
		is_sound &= !visit->pending.used;
		visit->after_hole = !is_adjacent;
		visit->pending.used = 0;
		visit->peer = peer;
	} else if (!is_adjacent || peer != visit->peer || visit->pending.used > MAX_PENDING_BYTES) {
		/* Nothing says where a packet starts in it. */
		return false;
	}
	peer->next = end;
	peer->read_bytes += visit->payload.used;
	buffer_add(&visit->pending, visit->payload.data, visit->payload.used);
	take_packets(visit);
	return is_sound;
}

static void visit_chunk(struct visit *visit, const struct chunk *chunk)
{
	const struct capture_visitor *visitor = visit->visitor;
	enum pmupipe_chunk_type type = chunk_type(chunk);
	struct capture *capture = visit->capture;
	struct buffer *payload = &visit->payload;
	struct peer *peer;

	if (type == PMUPIPE_CHUNK_RING) {
		if (visitor->on_ring && chunk_load(capture, chunk, payload))
			visitor->on_ring(visitor->context, chunk,
					 (struct pmupipe_reader) { payload->data, payload->used });
	} else if (type == PMUPIPE_CHUNK_CLOCK) {
		if (visitor->on_clock && chunk_load(capture, chunk, payload) &&
		    payload->used >= sizeof(struct pmupipe_chunk_clock))
			visitor->on_clock(visitor->context, (void *)payload->data);
	} else if (type == PMUPIPE_CHUNK_PEER) {
		/* It says how far the stream has come, which shows a missing end. */
		peer = map_get(&capture->peers, chunk->header.source, sizeof(*peer));
		peer->reached = MAX(peer->reached, chunk->header.position);
		capture->description->is_damaged |= chunk->header.position > peer->next;
	} else if (type == PMUPIPE_CHUNK_CLIENT || type == PMUPIPE_CHUNK_CLIENT_MORE) {
		peer = map_get(&capture->peers, chunk->header.source, sizeof(*peer));
		if (chunk_load(capture, chunk, payload) && !add_client_chunk(visit, chunk, peer))
			capture->description->is_damaged = true;
	}
}

static void visit_plain_stream(struct visit *visit)
{
	struct capture *capture = visit->capture;
	size_t length;

	visit->peer = map_first(&capture->peers);
	for (uint64_t at = 0; at < capture->size; at += length) {
		length = MIN(capture->size - at, PMUPIPE_CHUNK_MAX_BYTES);
		if (visit->pending.used > MAX_PENDING_BYTES ||
		    !capture_read_at(capture, &visit->pending, length, at))
			break;
		take_packets(visit);
	}
	capture->description->has_end = !visit->pending.used;
}

void capture_visit(struct capture *capture, const struct capture_visitor *visitor)
{
	struct chunk chunk = capture_start(capture);
	struct visit visit = { capture, visitor };

	map_for_each(struct peer, peer, &capture->peers)
		if (!capture->description->is_live)
			*peer = (struct peer) { peer->number, peer->said,
						.decoder = peer->decoder };
	if (capture->description->is_plain_stream)
		visit_plain_stream(&visit);
	while (!capture->description->is_plain_stream && chunk_next(capture, &chunk))
		visit_chunk(&visit, &chunk);
	capture->description->is_damaged |= visit.pending.used != 0;
	capture_clear_progress(capture);
	free(visit.payload.data);
	free(visit.pending.data);
}
