// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <unistd.h>

#include "base/socket_address.h"
#include "codec/metadata.h"
#include "io.h"
#include "service.h"

#define RETRY_NS		(500 * NS_PER_MS)
#define GREET_AGAIN_NS		NS_PER_S
#define PROCESS_NAME_CHARACTERS	60
/* Then samples and commands get their turn. */
#define WRITES_PER_TURN		8

void pmupipe_connection_disown(struct pmupipe_connection *connection)
{
	pmupipe_fd_disown(&connection->fd);
	pmupipe_fd_disown(&connection->copies[PMUPIPE_OUTGOING]);
	pmupipe_fd_disown(&connection->copies[PMUPIPE_INCOMING]);
}

/* With the lock. What was counted before is owed only to a server that was there at the start. */
static void begin_session(struct pmupipe_service *service, bool at_start)
{
	struct pmupipe_connection *connection = &service->run->connection;

	connection->session = (struct pmupipe_session) { .drops_before = service->stats.dropped };
	service->stats.connections++;
	if (service->source && service->source->connected)
		service->source->connected(service->source);
	pmupipe_reset_slots(&service->registry, !at_start);
	pmupipe_set_state(service, PMUPIPE_SERVICE_WAITING_FOR_ACK);
	/* A failure is logged when the ack has it tried again. */
	if (connection->eager)
		pmupipe_timeline_activate(service);
}

/* -EPERM: the server is that of @uid, who is not trusted. */
static int try_server(struct pmupipe_service *service, bool at_start, uid_t *uid)
{
	struct pmupipe_connection *connection = &service->run->connection;
	struct pmupipe_keeper *keeper = &service->run->keeper;
	int err = pmupipe_io_connect(keeper, &connection->fd, &connection->address, uid);

	if (err)
		return err;
	if (*uid && *uid != geteuid() && *uid != service->options.server_uid) {
		pmupipe_io_close(keeper, &connection->fd);
		return -EPERM;
	}
	pmupipe_lock(service);
	begin_session(service, at_start);
	pmupipe_unlock(service);
	return 0;
}

uint64_t pmupipe_connection_keep_up(struct pmupipe_service *service, uint64_t now_ns)
{
	struct pmupipe_connection *connection = &service->run->connection;
	uid_t uid = 0;
	int err;

	if (connection->fd.open || connection->file_only)
		return PMUPIPE_NEVER;
	if (now_ns < connection->retry_ns)
		return connection->retry_ns;

	connection->retry_ns = now_ns + RETRY_NS;
	err = try_server(service, false, &uid);
	if (err != connection->last_failure && uid && err == -EPERM)
		pmupipe_log(service,
			    "the server at %s is run by uid %u: run it as root or as this user, or set server_uid",
			    connection->name, uid);
	else if (err != connection->last_failure && err && err != -ENOENT && err != -ECONNREFUSED)
		pmupipe_log(service, "cannot connect to %s: %s", connection->name, strerror(-err));
	connection->last_failure = err;
	return err ? connection->retry_ns : PMUPIPE_NEVER;
}

static int open_file(struct pmupipe_service *service, const char *name, struct pmupipe_fd *fd)
{
	char *own = NULL;
	int err;

	if (!name)
		return 0;
	if (service->options_inherited && asprintf(&own, "%s.%d", name, getpid()) < 0)
		return pmupipe_refuse_memory();
	err = pmupipe_io_create(&service->run->keeper, fd, own ?: name);
	if (err)
		err = pmupipe_refuse(err, "cannot create %.200s: %s", own ?: name, strerror(-err));
	free(own);
	return err;
}

/* The server that the environment names, or "". Too long a name stays too long. */
static const char *named_server(struct pmupipe_service *service)
{
	const char *name = secure_getenv(PMUPIPE_SOCKET_VARIABLE);

	/* A child that resumes the service goes where its parent went. */
	if (name || !__atomic_load_n(&service->resume, __ATOMIC_RELAXED))
		snprintf(service->named_socket, sizeof(service->named_socket), "%s", name ?: "");
	return service->named_socket;
}

static int find_server(struct pmupipe_service *service)
{
	struct pmupipe_connection *connection = &service->run->connection;
	const char *name = service->options.socket;

	/* That is a recorder's doing, and it wants the program's first moments too. */
	if (!name && *named_server(service)) {
		name = service->named_socket;
		connection->eager = true;
	}
	name = name ?: PMUPIPE_GATORD_SOCKET;
	if (!pmupipe_socket_address(&connection->address, name))
		return pmupipe_refuse(-ENAMETOOLONG, "%s is too long: use at most 107 characters",
				      PMUPIPE_SOCKET_VARIABLE);
	snprintf(connection->name, sizeof(connection->name), "%s", name);
	return 0;
}

int pmupipe_connection_start(struct pmupipe_service *service)
{
	const struct pmupipe_service_options *options = &service->options;
	struct pmupipe_connection *connection = &service->run->connection;
	bool file_only = options->flags & PMUPIPE_SERVICE_FILE_ONLY;
	uid_t uid;
	int err;

	connection->file_only = file_only;
	connection->eager = options->flags & PMUPIPE_SERVICE_TIMELINE;
	err = (file_only ? 0 : find_server(service)) ?:
	      open_file(service, options->outgoing_file,
			file_only ? &connection->fd : &connection->copies[PMUPIPE_OUTGOING]) ?:
	      open_file(service, options->incoming_file, &connection->copies[PMUPIPE_INCOMING]);
	if (err)
		return err;

	if (file_only) {
		pmupipe_lock(service);
		begin_session(service, true);
		pmupipe_unlock(service);
	} else {
		/* After a failure the thread tries again at once, and logs why. */
		try_server(service, true, &uid);
		pmupipe_connection_greet(service);
	}
	return 0;
}

void pmupipe_connection_end(struct pmupipe_service *service)
{
	struct pmupipe_connection *connection = &service->run->connection;

	if (!connection->fd.open)
		return;

	pmupipe_io_close(&service->run->keeper, &connection->fd);
	pmupipe_keeper_unwatch(&service->run->keeper);
	pmupipe_lock(service);
	pmupipe_set_state(service, PMUPIPE_SERVICE_NOT_CONNECTED);
	pmupipe_timeline_deactivate(service);
	if (service->source && service->source->disconnected)
		service->source->disconnected(service->source);
	/* With nothing selected, the backends' last reports go nowhere. */
	pmupipe_reset_slots(&service->registry, false);
	service->stats.dropped += pmupipe_outbox_clear(&service->outbox);
	pmupipe_unlock(service);

	connection->session = (struct pmupipe_session) {};
	connection->retry_ns = pmupipe_clock_ns(CLOCK_MONOTONIC) + RETRY_NS;
	service->run->sampler.nr_own = 0;
	pmupipe_sampler_stop(service);
	pmupipe_source_update(service, false);
}

void pmupipe_connection_finish(struct pmupipe_service *service)
{
	struct pmupipe_run *run = service->run;

	if (run->started)
		pmupipe_connection_end(service);
	pmupipe_io_close(&run->keeper, &run->connection.fd);
	pmupipe_io_close(&run->keeper, &run->connection.copies[PMUPIPE_OUTGOING]);
	pmupipe_io_close(&run->keeper, &run->connection.copies[PMUPIPE_INCOMING]);
}

static void lose(struct pmupipe_service *service, int err)
{
	if (service->run->connection.file_only)
		pmupipe_note_file_error(service, PMUPIPE_OUTGOING, err);
	else if (err != -ECONNRESET && err != -EPIPE)
		pmupipe_log(service, "lost the server: %s", strerror(-err));
	pmupipe_connection_end(service);
}

static struct pmupipe_reader encode_metadata(struct pmupipe_service *service)
{
	struct pmupipe_connection *connection = &service->run->connection;
	struct pmupipe_writer writer = { connection->metadata, sizeof(connection->metadata) };
	char process[PROCESS_NAME_CHARACTERS + 1];
	const struct pmupipe_metadata metadata = {
		.largest_packet = service->outbox.pool.largest_bytes,
		.pid = getpid(),
		.info = PMUPIPE_OWN_INFO,
		.hardware = "",
		.software = "pmupipe " PMUPIPE_VERSION,
		.process = process,
	};

	snprintf(process, sizeof(process), "%s", program_invocation_short_name);
	for (char *at = process; *at; at++)
		if (*at & 0x80)
			*at = '?';
	pmupipe_put_metadata(&writer, &metadata);
	return (struct pmupipe_reader) { writer.data, writer.used };
}

/* Until the ack, only the metadata goes out. */
static bool choose_unsent(struct pmupipe_service *service, uint64_t now_ns)
{
	struct pmupipe_session *session = &service->run->connection.session;
	struct pmupipe_outbox *outbox = &service->outbox;
	const struct pmupipe_buffer *buffer;

	if (pmupipe_left(&session->unsent))
		return true;
	if (service->state == PMUPIPE_SERVICE_WAITING_FOR_ACK) {
		if (now_ns < session->greet_ns)
			return false;
		session->greet_ns = now_ns + GREET_AGAIN_NS;
		session->unsent = encode_metadata(service);
		return true;
	}

	pmupipe_lock(service);
	/* Behind others, a buffer may as well fill up. */
	if (!pmupipe_buffers_take_readable(&outbox->pool) && now_ns >= outbox->due_ns)
		pmupipe_outbox_seal(outbox);
	buffer = pmupipe_buffers_take_readable(&outbox->pool);
	pmupipe_unlock(service);
	if (buffer)
		session->unsent = (struct pmupipe_reader) { buffer->data, buffer->used };
	return buffer;
}

static void finish_unsent(struct pmupipe_service *service)
{
	struct pmupipe_connection *connection = &service->run->connection;
	const struct pmupipe_reader *sent = &connection->session.unsent;
	bool is_metadata = sent->data == connection->metadata;

	/* Only now, so that the file has whole packets even if the server dies. */
	pmupipe_connection_copy(service, PMUPIPE_OUTGOING, sent->data, sent->size);
	pmupipe_lock(service);
	service->stats.sent_bytes += sent->size;
	if (!is_metadata)
		pmupipe_buffers_mark_read(&service->outbox.pool);
	pmupipe_unlock(service);

	if (is_metadata && connection->file_only)
		pmupipe_acknowledge_self(service);
}

static ssize_t send_unsent(struct pmupipe_service *service)
{
	struct pmupipe_connection *connection = &service->run->connection;
	struct pmupipe_reader *unsent = &connection->session.unsent;
	struct pmupipe_keeper *keeper = &service->run->keeper;
	const uint8_t *bytes = unsent->data + unsent->at;
	size_t length = pmupipe_left(unsent);
	ssize_t sent = connection->file_only ?
		       pmupipe_io_write(keeper, &connection->fd, bytes, length) :
		       pmupipe_io_send(keeper, &connection->fd, bytes, length);

	if (sent < 0)
		return sent;
	unsent->at += sent;
	if (!pmupipe_left(unsent))
		finish_unsent(service);
	return sent;
}

void pmupipe_connection_greet(struct pmupipe_service *service)
{
	const struct pmupipe_connection *connection = &service->run->connection;

	/* Writing a file could raise a signal here. A failure is the thread's to find. */
	if (connection->fd.open && !service->options.outgoing_file &&
	    choose_unsent(service, pmupipe_clock_ns(CLOCK_MONOTONIC)))
		send_unsent(service);
}

bool pmupipe_connection_send(struct pmupipe_service *service, uint64_t now_ns)
{
	struct pmupipe_connection *connection = &service->run->connection;
	int writes = 0;

	while (connection->fd.open && writes < WRITES_PER_TURN && choose_unsent(service, now_ns)) {
		ssize_t sent = send_unsent(service);

		if (sent == -EAGAIN)
			break;
		writes++;
		if (sent < 0) {
			lose(service, (int)sent);
			break;
		}
	}
	return writes;
}

void pmupipe_connection_receive(struct pmupipe_service *service)
{
	struct pmupipe_connection *connection = &service->run->connection;
	size_t *received = &connection->session.received;
	struct pmupipe_reader commands = { connection->commands };
	ssize_t length = pmupipe_io_receive(&service->run->keeper, &connection->fd,
					    connection->commands + *received,
					    sizeof(connection->commands) - *received);

	if (length < 0) {
		if (length != -EAGAIN)
			lose(service, (int)length);
		return;
	}
	commands.size = *received + length;
	pmupipe_obey(service, &commands);
	*received = pmupipe_left(&commands);
	memmove(connection->commands, connection->commands + commands.at, *received);

	if (*received == sizeof(connection->commands)) {
		pmupipe_log(service, "left %s, whose command exceeds 256 KiB: is it a pipe server?",
			    connection->name);
		pmupipe_connection_end(service);
	}
}
