// SPDX-License-Identifier: MIT
/* The half of a client that is its spans. */
#include <stdio.h>

#include "codec/metadata.h"
#include "connection.h"
#include "util/process.h"

bool connection_lacks_spans(const struct connection *connection,
			    const struct pmupipe_chunk_peer *peer)
{
	return connection->state == CONNECTION_RECORDED && connection->survives_closing &&
	       !connection->has_had_spans && peer->pid && connection->peer.pid == peer->pid &&
	       connection->peer.uid == peer->uid;
}

/* Not before its first span, since any program that links the library offers an arena. */
static void introduce(struct connection *connection)
{
	uint8_t bytes[512];
	struct pmupipe_writer packet = { bytes, sizeof(bytes) };

	connection_take_number(connection);
	pmupipe_put_metadata(&packet, &(struct pmupipe_metadata) {
		.largest_packet = PMUPIPE_PKT_MAX_BYTES,
		.pid = connection->peer.pid,
		.info = PMUPIPE_OWN_INFO,
		.hardware = "",
		.software = "pmupipe " PMUPIPE_VERSION,
		.process = connection->process,
	});
	connection_record(connection, bytes, packet.used);
}

static void record_packet(struct connection *connection, const void *packet, size_t bytes)
{
	if (!connection->has_number)
		introduce(connection);
	connection_record(connection, packet, bytes);
}

void connection_add_spans(struct connection *connection, const struct span_reader *reader,
			  const struct pmupipe_request *request)
{
	const struct pmupipe_pkt_spans loss = {
		{ PMUPIPE_PKT_SPANS, sizeof(loss) - sizeof(loss.header) },
		0, PMUPIPE_DROP_NO_ARENA, 1,
	};

	/* The protocol's text has 7 bits. */
	for (size_t i = 0; i < sizeof(connection->process) - 1; i++)
		connection->process[i] = request->process[i] & 0x80 ? '?' : request->process[i];
	connection->spans = *reader;
	connection->has_had_spans = true;
	namespaces_init(&connection->namespaces, request, (pid_t)connection->peer.pid);
	if (!reader->header)
		record_packet(connection, &loss, sizeof(loss));
}

void connection_cut_spans(struct connection *connection)
{
	struct span_reader *reader = &connection->spans;
	bool has_client = reader->is_claimed && !reader->is_cut && !span_reader_is_deserted(reader);
	pid_t pid = (pid_t)connection->peer.pid;

	span_reader_cut(reader, has_client ? process_summary(pid).filters : 0);
}

void connection_close_spans(struct connection *connection)
{
	connection_cut_spans(connection);
	span_reader_close(&connection->spans);
	namespaces_free(&connection->namespaces);
}

/* While there is no room they stay in their rings, where what does not fit is counted. */
void connection_read_spans(struct connection *connection)
{
	struct reception *reception = connection->reception;
	struct span_reader *reader = &connection->spans;
	struct buffer *packet = &reception->scratch;
	size_t nr_rings, nr_read = 0;

	/* To save a system call while it is busy. */
	if (!connection->is_busy && span_reader_is_deserted(reader))
		connection_cut_spans(connection);
	connection->is_busy = false;
	nr_rings = span_reader_nr_rings(reader);
	/* In turn, so that the first threads do not take all the room. */
	for (; nr_read < nr_rings && spool_has_room(&reception->spool, false); nr_read++) {
		if (!span_reader_take(reader, connection->next_ring++ % nr_rings, packet)) {
			connection_drop(connection, "its memory for spans is corrupt");
			return;
		}
		if (!packet->used)
			continue;
		connection->is_busy = true;
		namespaces_translate(&connection->namespaces, packet);
		record_packet(connection, packet->data, packet->used);
		reception->fullest_ring = MAX(reception->fullest_ring, packet->used);
	}
	if (reader->is_cut && nr_read == nr_rings)
		connection_close_spans(connection);
}

void connection_peek_spans(struct connection *connection, open_spans_fn *take, void *context)
{
	struct buffer *packet = &connection->reception->scratch;

	for (size_t ring = 0; connection->has_number && ring < connection->spans.nr_rings; ring++) {
		span_reader_peek(&connection->spans, ring, packet);
		if (!packet->used)
			continue;
		namespaces_translate(&connection->namespaces, packet);
		take(context, connection->number, (struct pmupipe_reader) {
			packet->data + PMUPIPE_PKT_HEADER_BYTES,
			packet->used - PMUPIPE_PKT_HEADER_BYTES,
		});
	}
}
