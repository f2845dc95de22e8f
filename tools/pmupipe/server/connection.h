/* SPDX-License-Identifier: MIT */
/* One client of the recorder. */
#ifndef SERVER_CONNECTION_H
#define SERVER_CONNECTION_H

#include <sys/types.h>

#include "client_clock.h"
#include "send.h"
#include "span_reader.h"
#include "spool.h"
#include "users.h"

/* Takes the clients' packets in place of a file. It is called with the server's lock. */
struct recipient {
	/* First, and again after each change. */
	void (*on_peer)(void *context, unsigned int number, const struct pmupipe_chunk_peer *peer);
	void (*on_packet)(void *context, unsigned int number, struct pmupipe_packet packet);
	void (*on_leave)(void *context, unsigned int number);
	void *context;
};

/* What all connections share. */
struct reception {
	const struct recipient *recipient;		/* NULL for the spool */
	const struct pmupipe_span_setup *span_setup;	/* NULL: neither spans nor timelines */
	const struct allowed_users *allowed;
	struct spool spool;
	struct buffer scratch;
	size_t fullest_ring;	/* of spans, in bytes, since the server last looked */
	uint32_t period_us;
	pid_t target;		/* whose descendants are the subject; 0 for none */
	unsigned int nr_recorded;
	unsigned int nr_dropped;
	unsigned int nr_strangers;	/* that are connected now */
};

enum connection_state {
	CONNECTION_NEW,		/* has yet to send its metadata */
	CONNECTION_RECORDED,
	CONNECTION_IGNORED,	/* dropped, but drained, because closing would abort it */
	CONNECTION_OVER,
};

struct connection {
	struct reception *reception;
	struct line line;
	enum connection_state state;
	bool survives_closing;
	bool is_stranger;
	uint64_t deadline_ns;	/* monotonic: for the metadata */

	bool has_number;
	unsigned int number;
	struct pmupipe_chunk_peer peer;
	struct client_clock clock;
	unsigned int thread_id_bytes;
	struct buffer unread;
	uint64_t position;	/* of the next byte in its recorded stream */
	int passed_fd;		/* or -1 */
	struct span_reader spans;
};

/* @by_own_path: it came through a socket that only the command was told of. */
void connection_open(struct connection *connection, struct reception *reception, int fd,
		     bool by_own_path);
void connection_read(struct connection *connection);
void connection_read_spans(struct connection *connection);
void connection_end_spans(struct connection *connection);
void connection_check_deadline(struct connection *connection, uint64_t now_ns);
/* Asks the client to send no more. */
void connection_quieten(struct connection *connection);
/* Returns the descriptor if the client must be drained until it leaves, or -1. */
int connection_close(struct connection *connection);

#endif
