/* SPDX-License-Identifier: MIT */
/* The recorder as a pipe server. It has a thread, so that a slow file never stalls a client. */
#ifndef RECORD_SERVER_SERVER_H
#define RECORD_SERVER_SERVER_H

#include "connection.h"
#include "listeners.h"
#include "presence.h"
#include "requests.h"
#include "util/map.h"

struct server {
	struct reception reception;
	struct listeners listeners;
	struct presence presence;
	bool path_is_commands;	/* only the launched command knows it */

	/* For the rest, the reception and its recipient. The thread lets go of it to wait. */
	pthread_mutex_t lock;
	struct connection *connections;
	size_t nr_connections;
	struct request *requests;
	size_t nr_requests;
	struct map target_families;
	uint64_t spans_due_ns;	/* monotonic */
	uint64_t spans_interval_ns;
	uint64_t spans_read_ns;
	uint64_t accept_at_ns;	/* monotonic: after a shortage of descriptors */
	uint64_t reclaim_at_ns;	/* monotonic: for gatord's socket, if it was yielded; or 0 */
	bool was_short;		/* of descriptors */
	bool is_serving;	/* the thread is to go on */
	bool is_behind;		/* and another waits for it */
	pthread_cond_t caught_up;

	pthread_t thread;
	bool started;
	int wake_fd;
};

/*
 * Listens, so that clients can queue up, but serves only once started. Says why it fails.
 * @reception has its first five members.
 */
bool server_open(struct server *server, const char *socket_path, uint64_t period_ns,
		 const struct reception *reception);
/* @targets are the processes to centre on, with their descendants, or NULL. They must last. */
void server_start(struct server *server, const pid_t *targets);
/* Ends the thread, and takes no later span: once the PMU has stopped, they would lack counts. */
void server_cut_off(struct server *server);
/* After that: takes more of the spans from before. False once there are no more. */
bool server_drain(struct server *server);
/* After that: takes what the clients still send, and lets them go unharmed. The spool stays. */
void server_stop(struct server *server);

/* The rest needs the lock. This takes the spans that have ended by now. */
void server_read_spans(struct server *server);
/* The same, also of the programs that have come but that the thread has yet to notice. */
void server_catch_up(struct server *server);
void server_peek_spans(struct server *server, open_spans_fn *take, void *context);
/* Gives up gatord's socket until that is free again, and with @all the services that can move. */
void server_yield(struct server *server, bool all);

static inline void server_lock(struct server *server)
{
	pthread_mutex_lock(&server->lock);
}

static inline void server_unlock(struct server *server)
{
	pthread_mutex_unlock(&server->lock);
}

#endif
