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

void connection_take_number(struct connection *connection)
{
	if (!connection->has_number)
		connection->number = connection->reception->nr_recorded++;
	connection->has_number = true;
	record_peer(connection);
}

void connection_record(struct connection *connection, const uint8_t *packets, size_t bytes)
{
	const struct recipient *recipient = connection->reception->recipient;
	struct pmupipe_reader stream = { packets, bytes, 0, connection->line.big_endian };
	struct pmupipe_packet packet;

	while (recipient && pmupipe_left(&stream) && pmupipe_get_packet(&stream, &packet))
		recipient->on_packet(recipient->context, connection->number, packet);
	if (!recipient)
		spool_add_packets(&connection->reception->spool, connection->number,
				  connection->position, packets, bytes);
	connection->position += bytes;
}

/* A socket cannot be left to fill up, so what the file cannot take leaves a hole in it. */
static void record_or_lose(struct connection *connection, const uint8_t *packets, size_t bytes)
{
	struct spool *spool = &connection->reception->spool;

	if (spool_has_room(spool, true)) {
		connection_record(connection, packets, bytes);
		return;
	}
	spool->dropped_bytes += bytes;
	connection->position += bytes;
}

void reception_refuse(struct reception *reception, uint32_t pid, const char *reason)
{
	unsigned int earlier = reception->nr_dropped++;

	if (earlier < MAX_WARNINGS)
		warnx("dropped the client with pid %u: %s", pid, reason);
	else if (earlier == MAX_WARNINGS)
		warnx("more clients are being dropped, without a message");
}

void connection_drop(struct connection *connection, const char *reason)
{
	reception_refuse(connection->reception, connection->peer.pid, reason);
	if (connection->state == CONNECTION_RECORDED) {
		connection->peer.flags |= PMUPIPE_PEER_DROPPED;
		connection_take_number(connection);
		connection_quieten(connection);
	}
	connection_close_spans(connection);
	connection->state = connection->survives_closing ? CONNECTION_OVER : CONNECTION_IGNORED;
}

void connection_init(struct connection *connection, struct reception *reception,
		     const struct pmupipe_chunk_peer *peer)
{
	*connection = (struct connection) {
		.reception = reception,
		.line.fd = -1,
		.state = CONNECTION_RECORDED,
		.survives_closing = true,
		.peer = *peer,
		.passed_fd = -1,
	};
}

void connection_open(struct connection *connection, struct reception *reception, int fd,
		     bool by_own_path)
{
	struct ucred credentials = { .uid = -1 };
	bool descends;

	getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &credentials, &(socklen_t) { sizeof(credentials) });
	descends = by_own_path ||
		   process_descends_from(credentials.pid, reception->targets);
	*connection = (struct connection) {
		.reception = reception,
		.line.fd = fd,
		.has_had_socket = true,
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
	connection_drop(connection, OF_ANOTHER_USER);
}

static void merge(struct connection *connection, struct connection *spans_alone)
{
	connection->has_number = spans_alone->has_number;
	connection->number = spans_alone->number;
	connection->position = spans_alone->position;
	connection->peer.flags |= spans_alone->peer.flags;
	connection->has_had_spans = true;
	connection->spans = spans_alone->spans;
	connection->namespaces = spans_alone->namespaces;
	connection_init(spans_alone, connection->reception, &connection->peer);
	spans_alone->state = CONNECTION_OVER;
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
	connection->peer.flags |= connection->line.big_endian ? PMUPIPE_PEER_BIG_ENDIAN : 0;
	welcome.hello = connection->survives_closing;
	if (welcome.hello && connection->passed_fd >= 0 && reception->span_setup) {
		connection->has_had_spans = span_reader_open(&connection->spans,
							     connection->passed_fd);
		welcome.setup = connection->has_had_spans ? reception->span_setup : NULL;
		connection->passed_fd = -1;
	} else if (welcome.hello && connection->spans_alone && !connection->line.big_endian) {
		merge(connection, connection->spans_alone);
	}
	connection_take_number(connection);

	/* With its timeline on, Arm NN can run out of buffers, and aborts in Execute(). */
	welcome.timeline = reception->span_setup &&
			   (welcome.hello || reception->starts_timelines) &&
			   (connection->peer.flags & PMUPIPE_PEER_TARGET ||
			    (welcome.hello && !reception->targets));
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
	record_or_lose(connection, connection->unread.data, sound);
	buffer_consume(&connection->unread, sound);
	if (connection->state == CONNECTION_RECORDED)
		update_clock(connection);
	return fault;
}

void connection_hang_up(struct connection *connection)
{
	close(connection->line.fd);
	connection->line.fd = -1;
	connection->survives_closing = true;
	/* An arena of the first version lasts as long as its socket. */
	if (!connection->spans.is_claimed)
		connection_cut_spans(connection);
}

bool connection_is_over(const struct connection *connection)
{
	return connection->state == CONNECTION_OVER ||
	       (connection->line.fd < 0 && !connection->spans.header);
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

/* As after a crash, so its spans are still wanted. */
static void cut_short(struct connection *connection)
{
	reception_refuse(connection->reception, connection->peer.pid,
			 "it left in the middle of a packet");
	if (connection->has_number)
		connection->peer.flags |= PMUPIPE_PEER_DROPPED;
}

void connection_read(struct connection *connection, struct connection *spans_alone)
{
	struct buffer *unread = &connection->unread;
	ssize_t length = receive(connection);
	const char *fault = NULL;

	if (length == -EAGAIN)
		return;
	if (length <= 0) {
		connection_hang_up(connection);
		if (unread->used && connection->state != CONNECTION_IGNORED)
			cut_short(connection);
	} else if (connection->state != CONNECTION_IGNORED) {
		unread->used += length;
		connection->spans_alone = spans_alone;
		fault = take_packets(connection);
	}
	if (fault)
		connection_drop(connection, fault);
}

void connection_check_deadline(struct connection *connection, uint64_t now_ns)
{
	if (connection->state != CONNECTION_NEW || now_ns < connection->deadline_ns)
		return;
	/* Arm NN speaks as soon as it has connected. */
	connection->survives_closing = !connection->unread.used;
	connection_drop(connection, "it was silent for 5 s");
}

void connection_quieten(struct connection *connection)
{
	if (connection->state == CONNECTION_RECORDED && connection->line.fd >= 0)
		send_stop(connection->line);
}

int connection_close(struct connection *connection)
{
	const struct recipient *recipient = connection->reception->recipient;

	connection_close_spans(connection);
	connection->peer.flags |= PMUPIPE_PEER_CLOSED;
	if (connection->has_number && connection->state == CONNECTION_RECORDED)
		record_peer(connection);
	if (recipient && connection->has_number)
		recipient->on_leave(recipient->context, connection->number);
	if (connection->passed_fd >= 0)
		close_passed_fd(connection->passed_fd);
	free(connection->unread.data);
	connection->reception->nr_strangers -= connection->is_stranger;
	if (!connection->survives_closing)
		return connection->line.fd;
	if (connection->line.fd >= 0)
		close(connection->line.fd);
	return -1;
}
