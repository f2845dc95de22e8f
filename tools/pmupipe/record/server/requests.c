// SPDX-License-Identifier: MIT
#include <errno.h>
#include <unistd.h>

#include "producer/link.h"
#include "requests.h"
#include "server.h"
#include "util/map.h"
#include "util/process.h"

/* A client sends it as soon as it has connected. */
#define TIMEOUT_NS	(5 * NS_PER_S)

void request_open(struct request *request, int fd, int listener)
{
	*request = (struct request) {
		fd, listener, { .uid = -1 }, pmupipe_clock_ns(CLOCK_MONOTONIC) + TIMEOUT_NS,
	};
	getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &request->credentials,
		   &(socklen_t) { sizeof(request->credentials) });
}

static bool is_allowed(const struct server *server, const struct request *request)
{
	return allowed_users_have(server->reception.allowed, request->credentials.uid);
}

static bool is_target(const struct server *server, const struct request *request,
		      const struct pmupipe_request *said)
{
	const pid_t *targets = server->reception.targets;
	pid_t pid = request->credentials.pid;

	if (request->listener == LISTEN_SPANS_BESIDE_PATH && server->path_is_commands)
		return true;
	if (map_find(&server->target_families, said->family))
		return true;
	/* Of a process that has ended already, only its own word is left. */
	for (size_t i = 0; i < ARRAY_SIZE(said->ancestors); i++)
		if (pid_list_has(targets, (pid_t)said->ancestors[i]) &&
		    said->proc_pid == (uint32_t)pid && is_allowed(server, request))
			return true;
	return process_descends_from(pid, targets);
}

/* A recorder that has a target leaves others alone, unless they were given its socket. */
static bool is_for_us(const struct server *server, const struct request *request)
{
	return !server->reception.targets || request->listener == LISTEN_SPANS_BESIDE_PATH;
}

/* A process is one client, if it has one service and one arena. */
static struct connection *connection_for_spans(struct server *server,
					       const struct pmupipe_chunk_peer *peer)
{
	for (size_t i = 0; i < server->nr_connections; i++) {
		struct connection *connection = &server->connections[i];

		if (connection_lacks_spans(connection, peer))
			return connection;
	}
	connection_init(append(server->connections, server->nr_connections), &server->reception,
			peer);
	return &server->connections[server->nr_connections - 1];
}

static void take_offer(struct server *server, const struct request *request,
		       const struct pmupipe_request *said, int arena_fd)
{
	const struct pmupipe_chunk_peer peer = {
		.pid = request->credentials.pid,
		.uid = request->credentials.uid,
		.flags = is_target(server, request, said) ? PMUPIPE_PEER_TARGET : 0,
	};
	bool is_wanted = peer.flags || (is_for_us(server, request) && is_allowed(server, request));
	char setup[PMUPIPE_SETUP_TEXT_BYTES];
	struct span_reader reader = {};

	/* A forked child and its parent may both be gone before we hear of the child. */
	if (peer.flags && said->family)
		map_get(&server->target_families, said->family, sizeof(said->family));
	if (!is_wanted && is_for_us(server, request))
		reception_refuse(&server->reception, peer.pid, OF_ANOTHER_USER);
	if (arena_fd >= 0)
		span_reader_open(&reader, arena_fd);
	if (!is_wanted && reader.header)
		span_reader_refuse(&reader);

	pmupipe_format_span_setup(setup, server->reception.span_setup);
	if (is_wanted && (!reader.header || span_reader_claim(&reader, server->presence.id, setup)))
		connection_add_spans(connection_for_spans(server, &peer), &reader, said);
	else
		span_reader_close(&reader);
}

static void notify_clients(struct server *server, pid_t only)
{
	for (size_t i = 0; i < server->nr_connections; i++) {
		struct connection *connection = &server->connections[i];

		if (connection->spans.is_claimed &&
		    (!only || connection->peer.pid == (uint32_t)only))
			pmupipe_arena_notify(connection->spans.header);
	}
}

static void send_counts(struct server *server, const struct request *request,
			const struct pmupipe_request *said)
{
	/* A client that has stopped waiting asks again when it is notified. */
	if ((is_allowed(server, request) || is_target(server, request, said)) &&
	    pmupipe_link_send(request->fd, "", 1, server->reception.span_setup->fd) != 1)
		notify_clients(server, request->credentials.pid);
}

static void answer(struct server *server, const struct request *request,
		   const struct pmupipe_request *said)
{
	uid_t uid = request->credentials.uid;

	if (said->kind == PMUPIPE_REQUEST_COUNTS)
		send_counts(server, request, said);
	else if (said->kind == PMUPIPE_REQUEST_NOTIFY && is_allowed(server, request))
		notify_clients(server, 0);
	else if ((said->kind == PMUPIPE_REQUEST_YIELD || said->kind == PMUPIPE_REQUEST_YIELD_ALL) &&
		 server->reception.rank == PMUPIPE_RANK_FLIGHT && (!uid || uid == geteuid()))
		server_yield(server, said->kind == PMUPIPE_REQUEST_YIELD_ALL);
}

bool request_serve(struct server *server, struct request *request, bool is_overdue)
{
	struct pmupipe_request said;
	int passed_fd = -1;
	ssize_t length;

	length = pmupipe_link_receive(request->fd, &said, sizeof(said), &passed_fd);
	if (length == -EAGAIN && !is_overdue)
		return false;
	if (length == sizeof(said) && said.kind == PMUPIPE_REQUEST_OFFER) {
		take_offer(server, request, &said, passed_fd);
		passed_fd = -1;
	} else if (length == sizeof(said)) {
		answer(server, request, &said);
	}
	if (passed_fd >= 0)
		close_passed_fd(passed_fd);
	close(request->fd);
	return true;
}
