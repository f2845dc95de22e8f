// SPDX-License-Identifier: MIT
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "accept.h"
#include "robust.h"

#define RECLAIM_INTERVAL_NS	(5 * NS_PER_S)
/* An arena, the same opened again, and two for /proc. */
#define SPARE_FDS		3
#define MAX_REQUESTS		256
#define ACCEPT_RETRY_NS		(100 * NS_PER_MS)

/* A descriptor that arrives when there is no room for it is lost. */
static bool has_spare_fds(struct server *server, int wanted)
{
	int fds[SPARE_FDS + 1], nr = 0;

	while (nr < wanted && (fds[nr] = fcntl(server->wake_fd, F_DUPFD_CLOEXEC, 0)) >= 0)
		nr++;
	for (int i = 0; i < nr; i++)
		close(fds[i]);
	return nr == wanted;
}

static void put_off_accepting(struct server *server, int err)
{
	server->accept_at_ns = pmupipe_clock_ns(CLOCK_MONOTONIC) + ACCEPT_RETRY_NS;
	if (!server->was_short)
		warnx("clients have to wait: %s: raise ulimit -n", strerror(err));
	server->was_short = true;
}

static bool is_waiting(int listener)
{
	struct pollfd waiting = { listener, POLLIN };

	return poll(&waiting, 1, 0) > 0 && waiting.revents == POLLIN;
}

static void add_request(struct server *server, int fd, int which)
{
	struct request request;

	request_open(&request, fd, which);
	if (request_serve(server, &request, false))
		return;
	/* The oldest has had its time, so silent strangers cannot keep others out. */
	if (server->nr_requests == MAX_REQUESTS) {
		request_serve(server, server->requests, true);
		memmove(server->requests, server->requests + 1,
			--server->nr_requests * sizeof(request));
	}
	*append(server->requests, server->nr_requests) = request;
}

static void add_connection(struct server *server, int fd, int which)
{
	struct connection *connection = append(server->connections, server->nr_connections);

	connection_open(connection, &server->reception, fd,
			which == LISTEN_PATH && server->path_is_commands);
	connection->is_gatords = which == LISTEN_GATORD;
}

void accept_clients(struct server *server, int which, int most)
{
	bool is_for_spans = which < LISTEN_GATORD;

	while (most-- && server->listeners.fds[which] >= 0) {
		int listener = server->listeners.fds[which], fd;

		if (server->reception.span_setup && !has_spare_fds(server, SPARE_FDS + 1)) {
			if (is_waiting(listener))
				put_off_accepting(server, EMFILE);
			break;
		}
		fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
		if (fd < 0 && errno != EAGAIN && errno != EINVAL)
			put_off_accepting(server, errno);
		if (fd < 0)
			break;
		if (is_for_spans)
			add_request(server, fd, which);
		else
			add_connection(server, fd, which);
	}
}

void server_yield(struct server *server, bool all)
{
	int *fd = &server->listeners.fds[LISTEN_GATORD];

	if (*fd >= 0) {
		shutdown(*fd, SHUT_RD);
		accept_clients(server, LISTEN_GATORD, SOMAXCONN + 1);
		close(*fd);
		*fd = -1;
		server->reclaim_at_ns = pmupipe_clock_ns(CLOCK_MONOTONIC) + RECLAIM_INTERVAL_NS;
	}
	for (size_t i = 0; all && i < server->nr_connections; i++)
		server->connections[i].must_move = server->connections[i].is_gatords;
}

void accept_reclaim(struct server *server, uint64_t now_ns)
{
	if (server->reclaim_at_ns && now_ns >= server->reclaim_at_ns)
		server->reclaim_at_ns = listeners_add_gatord(&server->listeners) ?
					0 : now_ns + RECLAIM_INTERVAL_NS;
}

static void listen_for_spans(struct server *server)
{
	const struct reception *reception = &server->reception;
	struct listeners *listeners = &server->listeners;
	uint64_t flags = reception->span_setup->events.nr ? PMUPIPE_RECORDER_COUNTS : 0;
	char *name = presence_init(&server->presence, reception->rank | flags);

	robust_init();
	listeners_add(listeners, LISTEN_SPANS_ABSTRACT, name);
	free(name);
	name = presence_prepare(&server->presence);
	if (!name ||
	    (listeners_add(listeners, LISTEN_SPANS_IN_DIRECTORY, name) &&
	     !presence_show(&server->presence)))
		listeners->errors[LISTEN_SPANS_IN_DIRECTORY] = errno;
	free(name);
}

/* A flight recorder of the whole machine is there for spans, which need no such socket. */
static void listen_for_gatords_clients(struct server *server)
{
	struct listeners *listeners = &server->listeners;
	int *err = &listeners->errors[LISTEN_GATORD];

	if (listeners_add_gatord(listeners) || *err != EADDRINUSE)
		return;
	if (server->reception.rank == PMUPIPE_RANK_FLIGHT) {
		*err = 0;
		return;
	}
	presence_ask_others(server->reception.span_setup ? PMUPIPE_REQUEST_YIELD :
							   PMUPIPE_REQUEST_YIELD_ALL,
			    PMUPIPE_RANK_FLIGHT + 1);
	listeners_add_gatord(listeners);
}

static bool has_room_for_clients(struct server *server)
{
	bool has_room = has_spare_fds(server, SPARE_FDS + 1);

	for (int i = 0; i < NR_LISTENERS; i++)
		has_room &= server->listeners.errors[i] != EMFILE;
	if (!has_room)
		warnx("cannot listen for clients: %s: raise ulimit -n", strerror(EMFILE));
	return has_room;
}

bool accept_prepare(struct server *server, const char *socket_path)
{
	const struct reception *reception = &server->reception;

	if (!listeners_open(&server->listeners, socket_path, reception->span_setup))
		return false;
	listen_for_gatords_clients(server);
	if (reception->span_setup)
		listen_for_spans(server);
	if (has_room_for_clients(server))
		return true;
	presence_withdraw(&server->presence);
	listeners_close(&server->listeners);
	return false;
}
