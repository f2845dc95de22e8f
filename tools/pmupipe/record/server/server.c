// SPDX-License-Identifier: MIT
#include <err.h>
#include <poll.h>
#include <search.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "accept.h"
#include "drain.h"
#include "server.h"
#include "util/process.h"

/* Clients are threads of somebody's program, not timer interrupts. */
#define MIN_CLIENT_PERIOD_NS	NS_PER_MS
/*
 * The protocol has 32 bits for what a client counts in one period. Arm NN sleeps
 * a period out before it exits, and drops what it has counted since the last.
 */
#define MAX_CLIENT_PERIOD_NS	(100 * NS_PER_MS)
/* For what a live client still holds when the capture ends. */
#define LAST_PACKETS_NS		(200 * NS_PER_MS)
/* A thread would need to end six million spans a second to fill its ring meanwhile. */
#define SPAN_INTERVAL_NS	(10 * NS_PER_MS)
/*
 * After a thread has filled more than this, the next look comes sooner. The rest
 * of the ring is for the time that we may then wait for a CPU, which can be a tick.
 */
#define BUSY_BYTES		(PMUPIPE_ARENA_RING_BYTES / 8)
/* A recorder that is left on looks less often, while no thread fills this much of its ring. */
#define CALM_INTERVAL_NS	(100 * NS_PER_MS)
#define CALM_BYTES		(PMUPIPE_ARENA_RING_BYTES / 100)
/* The soonest, as while threads must be looked up before they end. */
#define HASTY_INTERVAL_NS	NS_PER_MS
/* So that a flood of connections starves nobody. */
#define ACCEPTS_PER_TURN	64
#define NEVER			UINT64_MAX

enum { POLL_WAKE = NR_LISTENERS, POLL_CONNECTIONS };

static void serve_requests(struct server *server, uint64_t now_ns)
{
	size_t nr_kept = 0;

	for (size_t i = 0; i < server->nr_requests; i++) {
		struct request *request = &server->requests[i];

		if (!request_serve(server, request, now_ns >= request->deadline_ns))
			server->requests[nr_kept++] = *request;
	}
	server->nr_requests = nr_kept;
}

/* Only once it has greeted is it known to survive that. An arena that it brought would be lost. */
static void move_if_due(struct connection *connection)
{
	if (connection->must_move && connection->state == CONNECTION_RECORDED &&
	    connection->survives_closing && connection->line.fd >= 0 &&
	    (!connection->spans.header || connection->spans.is_claimed))
		connection_hang_up(connection);
}

/* Returns the earlier of @wake_ns and what the connections need. */
static uint64_t prepare_poll(const struct server *server, struct pollfd *fds, uint64_t now_ns,
			     uint64_t wake_ns)
{
	bool accepting = now_ns >= server->accept_at_ns;
	size_t i;

	for (i = 0; i < NR_LISTENERS; i++)
		fds[i] = (struct pollfd) { accepting ? server->listeners.fds[i] : -1, POLLIN };
	fds[POLL_WAKE] = (struct pollfd) { wake_ns == NEVER ? server->wake_fd : -1, POLLIN };
	fds += POLL_CONNECTIONS;
	for (i = 0; i < server->nr_connections; i++) {
		const struct connection *connection = &server->connections[i];

		*fds++ = (struct pollfd) { connection->line.fd, POLLIN };
		if (connection->state == CONNECTION_NEW)
			wake_ns = MIN(wake_ns, connection->deadline_ns);
		if (connection->state == CONNECTION_OVER)
			wake_ns = now_ns;
		if (connection->spans.header || connection->line.fd < 0)
			wake_ns = MIN(wake_ns, server->spans_due_ns);
	}
	for (i = 0; i < server->nr_requests; i++) {
		*fds++ = (struct pollfd) { server->requests[i].fd, POLLIN };
		wake_ns = MIN(wake_ns, server->requests[i].deadline_ns);
	}
	wake_ns = MIN(wake_ns, server->reclaim_at_ns ?: NEVER);
	return accepting ? wake_ns : MIN(wake_ns, server->accept_at_ns);
}

void server_peek_spans(struct server *server, open_spans_fn *take, void *context)
{
	for (size_t i = 0; i < server->nr_connections; i++)
		connection_peek_spans(&server->connections[i], take, context);
}

void server_read_spans(struct server *server)
{
	struct reception *reception = &server->reception;
	const struct recipient *recipient = reception->recipient;
	uint64_t now_ns = pmupipe_clock_ns(CLOCK_MONOTONIC), interval_ns = SPAN_INTERVAL_NS;
	uint64_t since_ns = MIN(now_ns - server->spans_read_ns, CALM_INTERVAL_NS);

	reception->fullest_ring = 0;
	for (size_t i = 0; i < server->nr_connections; i++) {
		connection_read_spans(&server->connections[i]);
		if (!recipient && namespaces_need_haste(&server->connections[i].namespaces))
			interval_ns = HASTY_INTERVAL_NS;
	}
	if (recipient && recipient->on_rings_read)
		recipient->on_rings_read(recipient->context, server);
	if (recipient && reception->fullest_ring < CALM_BYTES)
		interval_ns = CALM_INTERVAL_NS;
	else if (reception->fullest_ring)
		interval_ns = MIN(interval_ns, since_ns * BUSY_BYTES / reception->fullest_ring);
	/* A thread that was kept off its CPU, perhaps by us, has not slowed down. */
	if (server->spans_interval_ns && server->spans_interval_ns < SPAN_INTERVAL_NS)
		interval_ns = MIN(interval_ns, server->spans_interval_ns * 9 / 8);
	server->spans_interval_ns = MAX(interval_ns, HASTY_INTERVAL_NS);
	server->spans_read_ns = now_ns;
	server->spans_due_ns = pmupipe_clock_ns(CLOCK_MONOTONIC) + server->spans_interval_ns;
}

/* Another of the same process: one that has yet to greet, or else one with spans alone. */
static struct connection *find_other_half(struct server *server, const struct connection *half)
{
	for (size_t i = 0; half->peer.pid && i < server->nr_connections; i++) {
		struct connection *other = &server->connections[i];

		if (other->peer.pid == half->peer.pid && other->peer.uid == half->peer.uid &&
		    (half->has_had_socket ?
		     !other->has_had_socket && other->state == CONNECTION_RECORDED :
		     other->state == CONNECTION_NEW))
			return other;
	}
	return NULL;
}

static void close_those_over(struct server *server)
{
	size_t nr_kept = 0;

	for (size_t i = 0; i < server->nr_connections; i++) {
		struct connection *connection = &server->connections[i];

		if (connection->state == CONNECTION_OVER ||
		    (connection_is_over(connection) &&
		     (connection->has_had_socket || !find_other_half(server, connection))))
			connection_close(connection);
		else
			server->connections[nr_kept++] = *connection;
	}
	server->nr_connections = nr_kept;
}

/* With the lock. Waits until @end_ns at most, and serves. True if another thread woke it. */
static bool serve_once(struct server *server, uint64_t end_ns)
{
	size_t nr_polled = server->nr_connections;
	size_t nr_fds = POLL_CONNECTIONS + nr_polled + server->nr_requests;
	struct pollfd *fds = zeroed(nr_fds, sizeof(*fds));
	uint64_t now_ns = pmupipe_clock_ns(CLOCK_MONOTONIC);
	uint64_t wake_ns = prepare_poll(server, fds, now_ns, end_ns);
	struct timespec timeout = pmupipe_timespec(MAX(wake_ns, now_ns) - now_ns);
	bool is_woken;

	server_unlock(server);
	ppoll(fds, nr_fds, &timeout, NULL);
	server_lock(server);
	now_ns = pmupipe_clock_ns(CLOCK_MONOTONIC);
	serve_requests(server, now_ns);
	for (int i = 0; i < NR_LISTENERS; i++)
		if (fds[i].revents)
			accept_clients(server, i, ACCEPTS_PER_TURN);
	/* In order of arrival, which is how clients are numbered. */
	for (size_t i = 0; i < nr_polled; i++) {
		struct connection *connection = &server->connections[i];

		if (fds[POLL_CONNECTIONS + i].revents && connection->line.fd >= 0 &&
		    connection->state != CONNECTION_OVER)
			connection_read(connection, connection->state == CONNECTION_NEW ?
						    find_other_half(server, connection) : NULL);
		connection_check_deadline(connection, now_ns);
		move_if_due(connection);
	}
	if (now_ns >= server->spans_due_ns)
		server_read_spans(server);
	close_those_over(server);
	accept_reclaim(server, now_ns);
	is_woken = fds[POLL_WAKE].revents;
	free(fds);
	return is_woken;
}

static void quieten_clients(struct server *server)
{
	for (size_t i = 0; i < server->nr_connections; i++)
		connection_quieten(&server->connections[i]);
}

static void accept_offers(struct server *server)
{
	for (int i = 0; i < LISTEN_GATORD; i++)
		accept_clients(server, i, SOMAXCONN + 1);
}

static void catch_up(struct server *server)
{
	eventfd_t count;

	eventfd_read(server->wake_fd, &count);
	accept_offers(server);
	serve_requests(server, pmupipe_clock_ns(CLOCK_MONOTONIC));
	server->is_behind = false;
	pthread_cond_signal(&server->caught_up);
}

static void *serve(void *context)
{
	struct server *server = context;

	server_lock(server);
	while (server->is_serving)
		if (serve_once(server, NEVER) && server->is_behind)
			catch_up(server);
	server_unlock(server);
	return NULL;
}

static void take_last_packets(struct server *server)
{
	uint64_t end_ns = pmupipe_clock_ns(CLOCK_MONOTONIC) + LAST_PACKETS_NS;

	for (int i = LISTEN_GATORD; i < NR_LISTENERS; i++)
		accept_clients(server, i, SOMAXCONN);
	quieten_clients(server);
	server_lock(server);
	close_those_over(server);
	while (server->nr_connections && pmupipe_clock_ns(CLOCK_MONOTONIC) < end_ns)
		serve_once(server, end_ns);
	server_unlock(server);
	/* Again, for those that have only just been greeted. */
	quieten_clients(server);
}

bool server_open(struct server *server, const char *socket_path, uint64_t period_ns,
		 const struct reception *reception)
{
	*server = (struct server) { *reception, .wake_fd = eventfd(0, EFD_CLOEXEC) };
	server->reception.period_us = MIN(MAX(period_ns, MIN_CLIENT_PERIOD_NS),
					  MAX_CLIENT_PERIOD_NS) / NS_PER_US;
	pthread_mutex_init(&server->lock, NULL);
	pthread_cond_init(&server->caught_up, NULL);
	if (server->wake_fd < 0)
		err(EXIT_FAILURE, "cannot listen for clients");
	spool_init(&server->reception.spool);
	return accept_prepare(server, socket_path);
}

/* Only now, so that the command does not inherit it. */
static void allow_many_clients(void)
{
	struct rlimit files;

	if (!getrlimit(RLIMIT_NOFILE, &files))
		setrlimit(RLIMIT_NOFILE, &(struct rlimit) { files.rlim_max, files.rlim_max });
}

void server_start(struct server *server, const pid_t *targets)
{
	bool has_command = pid_list_has(targets, getpid());
	sigset_t all, usual;
	int err;

	listeners_warn(&server->listeners);
	allow_many_clients();
	server->reception.targets = targets;
	server->path_is_commands = has_command && server->listeners.directory;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &usual);
	server->is_serving = true;
	err = pthread_create(&server->thread, NULL, serve, server);
	pthread_sigmask(SIG_SETMASK, &usual, NULL);
	server->started = !err;
	if (err) {
		server->is_serving = false;
		warnx("clients are not recorded: cannot start a thread: %s", strerror(err));
		return;
	}
	/* A command has yet to start, and finds us by itself. */
	if (server->reception.span_setup && !has_command)
		presence_announce(&server->presence, server->reception.allowed, targets,
				  server->listeners.directory ? NULL : server->listeners.path);
}

void server_catch_up(struct server *server)
{
	server->is_behind = server->is_serving && !eventfd_write(server->wake_fd, 1);
	while (server->is_behind)
		pthread_cond_wait(&server->caught_up, &server->lock);
	server_read_spans(server);
}

/* Returns whether any spans are left to be read. */
static bool cut_spans(struct server *server)
{
	bool has_more = false;

	accept_offers(server);
	serve_requests(server, NEVER);
	/* A program that brings its arena with its metadata may have ended already. */
	for (int i = LISTEN_GATORD; i < NR_LISTENERS; i++)
		accept_clients(server, i, SOMAXCONN);
	for (size_t i = 0; i < server->nr_connections; i++) {
		struct connection *connection = &server->connections[i];

		if (connection->state == CONNECTION_NEW && connection->line.fd >= 0)
			connection_read(connection, find_other_half(server, connection));
	}
	for (size_t i = 0; i < server->nr_connections; i++) {
		connection_cut_spans(&server->connections[i]);
		has_more |= !!server->connections[i].spans.header;
	}
	return has_more;
}

void server_cut_off(struct server *server)
{
	if (!server->started)
		return;
	server_lock(server);
	server->is_serving = false;
	server_unlock(server);
	eventfd_write(server->wake_fd, 1);
	pthread_join(server->thread, NULL);
	server->reclaim_at_ns = 0;
	/* First, so that no client that is let go comes back. */
	presence_withdraw(&server->presence);
	for (int i = 0; i < LISTEN_GATORD; i++)
		if (server->listeners.fds[i] >= 0)
			shutdown(server->listeners.fds[i], SHUT_RD);
	cut_spans(server);
}

bool server_drain(struct server *server)
{
	if (!server->started)
		return false;
	server_read_spans(server);
	close_those_over(server);
	/* That may have freed descriptors for clients that had to wait. */
	return cut_spans(server);
}

void server_stop(struct server *server)
{
	size_t nr_staying = 0;
	int *staying;

	presence_withdraw(&server->presence);
	listeners_close_those_for_spans(&server->listeners);
	if (server->started)
		take_last_packets(server);
	/* Closing a listener would close those that wait in it. None can join them now. */
	for (int i = LISTEN_GATORD; i < NR_LISTENERS; i++)
		if (server->listeners.fds[i] >= 0 && !shutdown(server->listeners.fds[i], SHUT_RD))
			accept_clients(server, i, SOMAXCONN + 1);
	listeners_close(&server->listeners);

	staying = zeroed(server->nr_connections, sizeof(*staying));
	for (size_t i = 0; i < server->nr_connections; i++) {
		staying[nr_staying] = connection_close(&server->connections[i]);
		nr_staying += staying[nr_staying] >= 0;
	}
	drain_until_closed(staying, nr_staying);
	free(staying);
	free(server->connections);
	free(server->requests);
	map_free(&server->target_families);
	free(server->reception.scratch.data);
	close(server->wake_fd);
}
