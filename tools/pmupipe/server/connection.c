// SPDX-License-Identifier: MIT
#include <err.h>
#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "codec/metadata.h"
#include "codec/timeline.h"
#include "connection.h"
#include "util/process.h"

#define READ_BYTES		(64U << 10)
#define METADATA_TIMEOUT_S	5
#define LAYOUT_2019		"it speaks the protocol's 2019 layout: use Arm NN 20.08 or later"
#define NOT_READING		"it does not read its commands"

static void record_peer(struct connection *connection)
{
	const struct pmupipe_chunk_header header = {
		.type = PMUPIPE_CHUNK_PEER,
		.source = connection->number,
		.length = sizeof(connection->peer),
		.position = connection->position,
	};

	spool_add(&connection->reception->spool, header, &connection->peer);
}

static void record_packets(struct connection *connection, size_t bytes)
{
	struct pmupipe_chunk_header header = {
		.type = PMUPIPE_CHUNK_CLIENT,
		.source = connection->number,
	};

	for (size_t done = 0; done < bytes; done += header.length) {
		header.position = connection->position + done;
		header.length = MIN(bytes - done, PMUPIPE_CHUNK_MAX_BYTES);
		if (!spool_add(&connection->reception->spool, header, connection->unread.data + done))
			break;
		header.type = PMUPIPE_CHUNK_CLIENT_MORE;
	}
	connection->position += bytes;
	buffer_consume(&connection->unread, bytes);
}

static void drop(struct connection *connection, const char *reason)
{
	warnx("dropped the client with pid %u: %s", connection->peer.pid, reason);
	if (connection->state == CONNECTION_RECORDED) {
		connection->peer.flags |= PMUPIPE_PEER_DROPPED;
		record_peer(connection);
		connection_quieten(connection);
	}
	connection->state = connection->survives_closing ? CONNECTION_OVER : CONNECTION_IGNORED;
}

static bool is_our_user(uid_t uid)
{
	const char *sudo_uid = getenv("SUDO_UID");

	return !uid || uid == geteuid() || (sudo_uid && uid == strtoul(sudo_uid, NULL, 10));
}

void connection_open(struct connection *connection, struct reception *reception, int fd,
		     bool by_own_path)
{
	struct ucred credentials = { .uid = -1 };
	bool descends;

	getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &credentials, &(socklen_t) { sizeof(credentials) });
	descends = reception->target && process_descends_from(credentials.pid, reception->target);
	*connection = (struct connection) {
		.reception = reception,
		.line.fd = fd,
		.deadline_ns = pmupipe_clock_ns(CLOCK_MONOTONIC) + METADATA_TIMEOUT_S * NS_PER_S,
		.peer.pid = credentials.pid,
		.peer.uid = credentials.uid,
		.peer.flags = descends || by_own_path ? PMUPIPE_PEER_TARGET : 0,
		.thread_id_bytes = PMUPIPE_THREAD_ID_BYTES,
	};
	if (!descends && !is_our_user(credentials.uid))
		drop(connection, "it belongs to another user: name it with -p to record it");
}

/* The handlers return why the client must go, or NULL. */
static const char *greet(struct connection *connection, struct pmupipe_reader *body)
{
	struct reception *reception = connection->reception;
	uint32_t commands[4] = { PMUPIPE_PKT_ACK }, *next = commands + 1;
	struct pmupipe_metadata metadata;
	int err = pmupipe_get_metadata(body, &metadata);

	if (err)
		return err == -EPROTONOSUPPORT ? LAYOUT_2019 : "its metadata is malformed";

	connection->survives_closing = !strcmp(metadata.info, PMUPIPE_OWN_INFO);
	connection->state = CONNECTION_RECORDED;
	connection->number = reception->nr_recorded++;
	connection->peer.flags |= connection->line.big_endian ? PMUPIPE_PEER_BIG_ENDIAN : 0;
	record_peer(connection);

	if (connection->survives_closing)
		*next++ = PMUPIPE_PKT_RECORDER_HELLO;
	/* Arm NN's timeline can exhaust its buffers, and then it throws: spare bystanders. */
	if (connection->peer.flags & PMUPIPE_PEER_TARGET ||
	    (connection->survives_closing && !reception->target))
		*next++ = PMUPIPE_PKT_ACTIVATE_TIMELINE;
	/* Together, so that the timeline is on before the ack lets Arm NN load a network. */
	return send_empty_commands(connection->line, commands) ? NULL : NOT_READING;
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
		return connection->state == CONNECTION_NEW ? greet(connection, &packet->body) : NULL;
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
	if (connection->survives_closing &&
	    connection->clock.least_lag_ns[PMUPIPE_PEER_CLOCK_RAW] >= 0 &&
	    connection->clock.least_lag_ns[PMUPIPE_PEER_CLOCK_RAW] < PLAUSIBLE_LAG_NS)
		connection->clock.least_lag_ns[PMUPIPE_PEER_CLOCK_RAW] = 0;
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
	record_packets(connection, sound);
	if (connection->state == CONNECTION_RECORDED)
		update_clock(connection);
	return fault;
}

void connection_read(struct connection *connection)
{
	struct buffer *unread = &connection->unread;
	ssize_t length = recv(connection->line.fd, buffer_end(unread, READ_BYTES), READ_BYTES, 0);
	const char *fault = NULL;

	if (length < 0 && errno == EAGAIN)
		return;
	if (length <= 0) {
		connection->survives_closing = true;
		if (unread->used && connection->state != CONNECTION_IGNORED)
			fault = "it left in the middle of a packet";
		else if (connection->state == CONNECTION_RECORDED)
			record_peer(connection);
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
	static const uint32_t commands[] = {
		PMUPIPE_PKT_DEACTIVATE_TIMELINE, PMUPIPE_PKT_SELECTION, 0,
	};

	if (connection->state == CONNECTION_RECORDED)
		send_empty_commands(connection->line, commands);
}

int connection_close(struct connection *connection)
{
	if (connection->state == CONNECTION_RECORDED)
		record_peer(connection);
	free(connection->unread.data);
	if (!connection->survives_closing)
		return connection->line.fd;
	close(connection->line.fd);
	return -1;
}
