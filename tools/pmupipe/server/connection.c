// SPDX-License-Identifier: MIT
#include <err.h>
#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "codec/metadata.h"
#include "codec/timeline.h"
#include "connection.h"
#include "producer/link.h"
#include "util/process.h"

#define READ_BYTES		(64U << 10)
#define MAX_WARNINGS		100
#define METADATA_TIMEOUT_S	5
#define MAX_STRANGERS		256
#define LAYOUT_2019		"it speaks the protocol's 2019 layout: use Arm NN 20.08 or later"
#define NOT_READING		"it does not read its commands"

static void record_peer(struct connection *connection)
{
	const struct recipient *recipient = connection->reception->recipient;

	if (recipient)
		recipient->on_peer(recipient->context, connection->number, &connection->peer);
	else
		spool_add_peer(&connection->reception->spool, connection->number,
			       connection->position, &connection->peer);
}

/* What the file cannot take leaves a hole in it. */
static void record_or_lose(struct connection *connection, const uint8_t *packets, size_t bytes,
			   bool is_last_chance)
{
	const struct recipient *recipient = connection->reception->recipient;
	struct pmupipe_reader stream = { packets, bytes, 0, connection->line.big_endian };
	struct spool *spool = &connection->reception->spool;
	struct pmupipe_packet packet;

	if (recipient)
		while (pmupipe_left(&stream) && pmupipe_get_packet(&stream, &packet))
			recipient->on_packet(recipient->context, connection->number, packet);
	else if (spool_has_room(spool, is_last_chance))
		spool_add_packets(spool, connection->number, connection->position, packets, bytes);
	else
		spool->dropped_bytes += bytes;
	connection->position += bytes;
}

static void drop(struct connection *connection, const char *reason)
{
	unsigned int earlier = connection->reception->nr_dropped++;

	if (earlier < MAX_WARNINGS)
		warnx("dropped the client with pid %u: %s", connection->peer.pid, reason);
	else if (earlier == MAX_WARNINGS)
		warnx("more clients are being dropped, without a message");
	if (connection->state == CONNECTION_RECORDED) {
		connection->peer.flags |= PMUPIPE_PEER_DROPPED;
		record_peer(connection);
		connection_quieten(connection);
	}
	connection->state = connection->survives_closing ? CONNECTION_OVER : CONNECTION_IGNORED;
}

void connection_open(struct connection *connection, struct reception *reception, int fd,
		     bool by_own_path)
{
	struct ucred credentials = { .uid = -1 };
	bool descends;

	getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &credentials, &(socklen_t) { sizeof(credentials) });
	descends = by_own_path ||
		   (reception->target && process_descends_from(credentials.pid, reception->target));
	*connection = (struct connection) {
		.reception = reception,
		.line.fd = fd,
		.passed_fd = -1,
		.deadline_ns = pmupipe_clock_ns(CLOCK_MONOTONIC) + METADATA_TIMEOUT_S * NS_PER_S,
		.peer.pid = credentials.pid,
		.peer.uid = credentials.uid,
		.peer.flags = descends ? PMUPIPE_PEER_TARGET : 0,
		.thread_id_bytes = PMUPIPE_THREAD_ID_BYTES,
	};
	if (descends || allowed_users_have(reception->allowed, credentials.uid))
		return;
	/* Another user may have a few drained, but not all of our descriptors. */
	connection->is_stranger = true;
	connection->survives_closing = reception->nr_strangers++ >= MAX_STRANGERS;
	drop(connection, "it belongs to another user: name it with -p or --allow-user to record it");
}

/* The handlers return why the client must go, or NULL. */
static const char *greet(struct connection *connection, struct pmupipe_reader *body)
{
	struct reception *reception = connection->reception;
	struct pmupipe_metadata metadata;
	struct welcome welcome = {};
	int err = pmupipe_get_metadata(body, &metadata);

	if (err)
		return err == -EPROTONOSUPPORT ? LAYOUT_2019 : "its metadata is malformed";

	connection->survives_closing = !strcmp(metadata.info, PMUPIPE_OWN_INFO);
	connection->state = CONNECTION_RECORDED;
	connection->has_number = true;
	connection->number = reception->nr_recorded++;
	connection->peer.flags |= connection->line.big_endian ? PMUPIPE_PEER_BIG_ENDIAN : 0;
	record_peer(connection);

	welcome.hello = connection->survives_closing;
	if (welcome.hello && connection->passed_fd >= 0 && reception->span_setup) {
		if (span_reader_open(&connection->spans, connection->passed_fd))
			welcome.setup = reception->span_setup;
		connection->passed_fd = -1;
	}
	/* Arm NN's timeline can exhaust its buffers, and then it throws: spare bystanders. */
	welcome.timeline = reception->span_setup && (connection->peer.flags & PMUPIPE_PEER_TARGET ||
						     (welcome.hello && !reception->target));
	return send_welcome(connection->line, welcome) ? NULL : NOT_READING;
}

static const char *select_counters(struct connection *connection, struct pmupipe_reader *body)
{
	struct pmupipe_directory directory;
	bool taken;

	if (pmupipe_get_directory(body, &directory))
		return "its counter directory is malformed";
	taken = send_selection_of_all(connection->line, &directory,
				      connection->reception->period_us);
	pmupipe_free_decoded_directory(&directory);
	return taken ? NULL : NOT_READING;
}

static const char *check_timeline_directory(struct connection *connection,
					    struct pmupipe_reader *body)
{
	int result = pmupipe_get_timeline_directory(body);

	if (result < 0)
		return result == -EBADMSG ? "its timeline directory is malformed" : LAYOUT_2019;
	connection->thread_id_bytes = result;
	return NULL;
}

static const char *check_timeline(struct connection *connection, struct pmupipe_reader *body,
				  const struct pmupipe_chunk_clock *now)
{
	struct pmupipe_message message;

	while (pmupipe_get_message(body, connection->thread_id_bytes, &message))
		if (message.kind == PMUPIPE_MSG_EVENT)
			client_clock_observe(&connection->clock, message.timestamp_ns, now);
	return body->failed ? "a timeline packet is malformed" : NULL;
}

static const char *check_sample(struct connection *connection, struct pmupipe_reader *body,
				const struct pmupipe_chunk_clock *now)
{
	uint64_t timestamp_ns = pmupipe_get_u64(body);

	if (body->failed || pmupipe_left(body) % sizeof(struct pmupipe_pkt_pair))
		return "a counter packet is malformed";
	client_clock_observe(&connection->clock, timestamp_ns, now);
	return NULL;
}

static const char *handle(struct connection *connection, struct pmupipe_packet *packet,
			  const struct pmupipe_chunk_clock *now)
{
	switch (packet->type) {
	case PMUPIPE_PKT_METADATA:
		/* A client repeats it until the ack arrives. */
		return connection->state == CONNECTION_NEW ? greet(connection,
								   &packet->body) : NULL;
	case PMUPIPE_PKT_DIRECTORY:
		return select_counters(connection, &packet->body);
	case PMUPIPE_PKT_TIMELINE_DIRECTORY:
		return check_timeline_directory(connection, &packet->body);
	case PMUPIPE_PKT_TIMELINE:
		return check_timeline(connection, &packet->body, now);
	case PMUPIPE_PKT_SAMPLE:
		return check_sample(connection, &packet->body, now);
	default:
		return NULL;
	}
}

/* A header is judged before its body has come, so that garbage is not waited for. */
static const char *check_header(struct pmupipe_reader stream)
{
	uint32_t type = pmupipe_get_u32(&stream), length = pmupipe_get_u32(&stream);
	unsigned int family = PMUPIPE_PKT_FAMILY(type);

	if (stream.failed)
		return NULL;
	if (type & 0xffff || (family > 3 && family != PMUPIPE_FAMILY_PRIVATE))
		return "a packet header is malformed";
	return length > PMUPIPE_PKT_MAX_BYTES ? "a packet is longer than 16 MiB" : NULL;
}

static void update_clock(struct connection *connection)
{
	uint32_t clock = connection->peer.clock;

	/* Ours is known, and may hold packets back for long enough to mislead. */
	if (connection->survives_closing || !connection->clock.observed)
		return;
	client_clock_judge(&connection->clock, &connection->peer);
	if (connection->peer.clock != clock)
		record_peer(connection);
}

static const char *take_packets(struct connection *connection)
{
	const struct pmupipe_chunk_clock now = {
		pmupipe_clock_ns(CLOCK_MONOTONIC_RAW), pmupipe_clock_ns(CLOCK_MONOTONIC),
		pmupipe_clock_ns(CLOCK_REALTIME),
	};
	struct pmupipe_reader stream = {
		connection->unread.data, connection->unread.used,
		.big_endian = connection->line.big_endian,
	};
	struct pmupipe_packet packet;
	const char *fault;
	size_t sound = 0;

	if (connection->state == CONNECTION_NEW) {
		if (stream.size < PMUPIPE_OPENING_BYTES)
			return NULL;
		connection->survives_closing = !pmupipe_find_byte_order(&stream);
		if (connection->survives_closing)
			return "it does not speak the pipe protocol";
		connection->line.big_endian = stream.big_endian;
	}

	while (!(fault = check_header(stream)) && pmupipe_get_packet(&stream, &packet) &&
	       !(fault = handle(connection, &packet, &now)))
		sound = stream.at;
	record_or_lose(connection, connection->unread.data, sound, false);
	buffer_consume(&connection->unread, sound);
	if (connection->state == CONNECTION_RECORDED)
		update_clock(connection);
	return fault;
}

/* While there is no room they stay in their rings, where what does not fit is counted. */
static void record_spans(struct connection *connection, bool is_last_chance)
{
	struct reception *reception = connection->reception;
	size_t nr_rings = span_reader_nr_rings(&connection->spans);

	for (size_t ring = 0; ring < nr_rings && connection->state == CONNECTION_RECORDED; ring++) {
		if (!is_last_chance && !spool_has_room(&reception->spool, false))
			break;
		if (span_reader_take(&connection->spans, ring, &reception->scratch))
			record_or_lose(connection, reception->scratch.data, reception->scratch.used,
				       true);
		else
			drop(connection, "its memory for spans is corrupt");
		reception->fullest_ring = MAX(reception->fullest_ring, reception->scratch.used);
	}
}

void connection_read_spans(struct connection *connection)
{
	record_spans(connection, false);
}

void connection_end_spans(struct connection *connection)
{
	record_spans(connection, true);
	span_reader_close(&connection->spans);
}

static void finish_recording(struct connection *connection)
{
	connection_end_spans(connection);
	if (connection->state == CONNECTION_RECORDED)
		record_peer(connection);
}

/* Returns how many bytes, -EAGAIN, or anything else below 1 at the end. */
static ssize_t receive(struct connection *connection)
{
	void *to = buffer_end(&connection->unread, READ_BYTES);
	ssize_t length;

	if (connection->state != CONNECTION_IGNORED)
		return pmupipe_link_receive(connection->line.fd, to, READ_BYTES,
					    &connection->passed_fd);
	/* This takes none of its descriptors. */
	length = read(connection->line.fd, to, READ_BYTES);
	return length < 0 ? -errno : length;
}

void connection_read(struct connection *connection)
{
	struct buffer *unread = &connection->unread;
	ssize_t length = receive(connection);
	const char *fault = NULL;

	if (length == -EAGAIN)
		return;
	if (length <= 0) {
		connection->survives_closing = true;
		finish_recording(connection);
		if (unread->used && connection->state != CONNECTION_IGNORED)
			fault = "it left in the middle of a packet";
	} else if (connection->state != CONNECTION_IGNORED) {
		unread->used += length;
		fault = take_packets(connection);
	}

	if (fault)
		drop(connection, fault);
	if (length <= 0)
		connection->state = CONNECTION_OVER;
}

void connection_check_deadline(struct connection *connection, uint64_t now_ns)
{
	if (connection->state != CONNECTION_NEW || now_ns < connection->deadline_ns)
		return;
	/* Arm NN speaks as soon as it has connected. */
	connection->survives_closing = !connection->unread.used;
	drop(connection, "it was silent for 5 s");
}

void connection_quieten(struct connection *connection)
{
	if (connection->state == CONNECTION_RECORDED)
		send_stop(connection->line);
}

int connection_close(struct connection *connection)
{
	const struct recipient *recipient = connection->reception->recipient;

	finish_recording(connection);
	if (recipient && connection->has_number)
		recipient->on_leave(recipient->context, connection->number);
	if (connection->passed_fd >= 0)
		close(connection->passed_fd);
	free(connection->unread.data);
	connection->reception->nr_strangers -= connection->is_stranger;
	if (!connection->survives_closing)
		return connection->line.fd;
	close(connection->line.fd);
	return -1;
}
