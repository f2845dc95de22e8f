// SPDX-License-Identifier: MIT
#include <err.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "linger.h"
#include "server.h"

/* Clients are threads of somebody's program, not timer interrupts. */
#define MIN_CLIENT_PERIOD_NS	NS_PER_MS
/* For what a live client still holds when the capture ends. */
#define LAST_PACKETS_NS		(200 * NS_PER_MS)
#define ACCEPT_RETRY_NS		(100 * NS_PER_MS)
/* A thread would need to end six million spans a second to fill its ring meanwhile. */
#define SPAN_INTERVAL_NS	(10 * NS_PER_MS)
/* A recorder that is left on looks less often, while no thread fills this much of its ring. */
#define CALM_INTERVAL_NS	(100 * NS_PER_MS)
#define CALM_BYTES		(PMUPIPE_ARENA_RING_BYTES / 100)
/* So that a flood of connections starves nobody. */
#define ACCEPTS_PER_TURN	64
#define NEVER			UINT64_MAX

enum { POLL_STOP = NR_LISTENERS, POLL_CONNECTIONS };

static void accept_clients(struct server *server, int which, int most)
{
	while (most--) {
		int fd = accept4(server->listeners.fds[which], NULL, NULL,
				 SOCK_CLOEXEC | SOCK_NONBLOCK);

		if (fd < 0 && errno != EAGAIN)
			server->accept_at_ns = pmupipe_clock_ns(CLOCK_MONOTONIC) + ACCEPT_RETRY_NS;
		if (fd < 0)
			break;
		connection_open(append(server->connections, server->nr_connections),
				&server->reception, fd,
				which == LISTEN_PATH && server->path_is_commands);
	}
}

/* Returns the earlier of @wake_ns and what the connections need. */
static uint64_t prepare_poll(const struct server *server, struct pollfd *fds, uint64_t now_ns,
			     uint64_t wake_ns)
{
	bool accepting = now_ns >= server->accept_at_ns;
	size_t i;

	for (i = 0; i < NR_LISTENERS; i++)
		fds[i] = (struct pollfd) { accepting ? server->listeners.fds[i] : -1, POLLIN };
	fds[POLL_STOP] = (struct pollfd) { wake_ns == NEVER ? server->stop_fd : -1, POLLIN };
	for (i = 0; i < server->nr_connections; i++) {
		const struct connection *connection = &server->connections[i];

		fds[POLL_CONNECTIONS + i] = (struct pollfd) { connection->line.fd, POLLIN };
		if (connection->state == CONNECTION_NEW)
			wake_ns = MIN(wake_ns, connection->deadline_ns);
		if (connection->state == CONNECTION_OVER)
			wake_ns = now_ns;
		if (connection->spans.header)
			wake_ns = MIN(wake_ns, server->spans_due_ns);
	}
	return accepting ? wake_ns : MIN(wake_ns, server->accept_at_ns);
}

void server_read_spans(struct server *server)
{
	struct reception *reception = &server->reception;

	reception->fullest_ring = 0;
	for (size_t i = 0; i < server->nr_connections; i++)
		connection_read_spans(&server->connections[i]);
	server->spans_due_ns = pmupipe_clock_ns(CLOCK_MONOTONIC) +
			       (reception->recipient && reception->fullest_ring < CALM_BYTES ?
				CALM_INTERVAL_NS : SPAN_INTERVAL_NS);
}

/* With the lock. Waits, at most until @end_ns, and serves. With no end, returns whether to stop. */
static bool serve_once(struct server *server, uint64_t end_ns)
{
	size_t nr_fds = POLL_CONNECTIONS + server->nr_connections, nr_kept = 0;
	struct pollfd *fds = zeroed(nr_fds, sizeof(*fds));
	uint64_t now_ns = pmupipe_clock_ns(CLOCK_MONOTONIC);
	uint64_t wake_ns = prepare_poll(server, fds, now_ns, end_ns);
	struct timespec timeout = pmupipe_timespec(MAX(wake_ns, now_ns) - now_ns);
	bool stop;

	server_unlock(server);
	ppoll(fds, nr_fds, &timeout, NULL);
	server_lock(server);
	now_ns = pmupipe_clock_ns(CLOCK_MONOTONIC);
	if (now_ns >= server->spans_due_ns)
		server_read_spans(server);
	/* In order of arrival, which is how clients are numbered. */
	for (size_t i = 0; i < server->nr_connections; i++) {
		struct connection *connection = &server->connections[i];

		if (fds[POLL_CONNECTIONS + i].revents && connection->state != CONNECTION_OVER)
			connection_read(connection);
		connection_check_deadline(connection, now_ns);
		if (connection->state == CONNECTION_OVER)
			connection_close(connection);
		else
			server->connections[nr_kept++] = *connection;
	}
	server->nr_connections = nr_kept;
	for (int i = 0; i < NR_LISTENERS; i++)
		if (fds[i].revents)
			accept_clients(server, i, ACCEPTS_PER_TURN);
	stop = fds[POLL_STOP].revents;
	free(fds);
	return stop;
}

static void quieten_clients(struct server *server)
{
	for (size_t i = 0; i < server->nr_connections; i++)
		connection_quieten(&server->connections[i]);
}

static void *serve(void *server)
{
	server_lock(server);
	while (!serve_once(server, NEVER))
		;
	server_unlock(server);
	return NULL;
}

static void take_last_packets(struct server *server)
{
	uint64_t end_ns = pmupipe_clock_ns(CLOCK_MONOTONIC) + LAST_PACKETS_NS;

	for (int i = 0; i < NR_LISTENERS; i++)
		if (server->listeners.fds[i] >= 0)
			accept_clients(server, i, SOMAXCONN);
	quieten_clients(server);
	server_lock(server);
	while (server->nr_connections && pmupipe_clock_ns(CLOCK_MONOTONIC) < end_ns)
		serve_once(server, end_ns);
	server_unlock(server);
	/* Again, for those that have only just been greeted. */
	quieten_clients(server);
}

bool server_open(struct server *server, const char *socket_path, uint64_t period_ns,
		 const struct reception *reception)
{
	*server = (struct server) { *reception, .stop_fd = eventfd(0, EFD_CLOEXEC) };
	server->reception.period_us = MAX(period_ns, MIN_CLIENT_PERIOD_NS) / NS_PER_US;
	pthread_mutex_init(&server->lock, NULL);
	if (server->stop_fd < 0)
		err(EXIT_FAILURE, "cannot listen for clients");
	spool_init(&server->reception.spool);
	return listeners_open(&server->listeners, socket_path);
}

/* Only now, so that the command does not inherit it. */
static void allow_many_clients(void)
{
	struct rlimit files;

	if (!getrlimit(RLIMIT_NOFILE, &files))
		setrlimit(RLIMIT_NOFILE, &(struct rlimit) { files.rlim_max, files.rlim_max });
}

void server_start(struct server *server, pid_t target)
{
	sigset_t all, usual;
	int err;

	listeners_warn(&server->listeners);
	allow_many_clients();
	server->reception.target = target;
	server->path_is_commands = target == getpid() && server->listeners.directory;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &usual);
	err = pthread_create(&server->thread, NULL, serve, server);
	pthread_sigmask(SIG_SETMASK, &usual, NULL);
	server->started = !err;
	if (err)
		warnx("clients are not recorded: cannot start a thread: %s", strerror(err));
}

void server_cut_off(struct server *server)
{
	if (!server->started)
		return;
	eventfd_write(server->stop_fd, 1);
	pthread_join(server->thread, NULL);
	for (size_t i = 0; i < server->nr_connections; i++)
		connection_end_spans(&server->connections[i]);
}

void server_stop(struct server *server)
{
	size_t nr_staying = 0;
	int *staying;

	if (server->started)
		take_last_packets(server);
	/* Closing a listener would close those that wait in it. None can join them now. */
	for (int i = 0; i < NR_LISTENERS; i++)
		if (server->listeners.fds[i] >= 0 && !shutdown(server->listeners.fds[i], SHUT_RD))
			accept_clients(server, i, SOMAXCONN + 1);
	listeners_close(&server->listeners);

	staying = zeroed(server->nr_connections, sizeof(*staying));
	for (size_t i = 0; i < server->nr_connections; i++) {
		staying[nr_staying] = connection_close(&server->connections[i]);
		nr_staying += staying[nr_staying] >= 0;
	}
	linger(staying, nr_staying);
	free(staying);
	free(server->connections);
	free(server->reception.scratch.data);
	close(server->stop_fd);
}
