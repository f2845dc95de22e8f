/* SPDX-License-Identifier: MIT */
/* One client of the recorder: a connection in the pipe protocol, an arena of spans, or both. */
#ifndef RECORD_SERVER_CONNECTION_H
#define RECORD_SERVER_CONNECTION_H

#include <sys/types.h>

#include "client_clock.h"
#include "namespaces.h"
#include "send.h"
#include "span_reader.h"
#include "spool.h"
#include "users.h"

#define OF_ANOTHER_USER	"it belongs to another user: name it with -p or --allow-user to record it"

struct server;

/* @body is like that of PMUPIPE_PKT_SPANS, with the spans that are open now. */
typedef void open_spans_fn(void *context, unsigned int number, struct pmupipe_reader body);

/* Takes the clients' packets in place of a file. It is called with the server's lock. */
struct recipient {
	/* First, and again after each change. */
	void (*on_peer)(void *context, unsigned int number, const struct pmupipe_chunk_peer *peer);
	void (*on_packet)(void *context, unsigned int number, struct pmupipe_packet packet);
	void (*on_leave)(void *context, unsigned int number);
	void *context;
	/* May be NULL. */
	void (*on_rings_read)(void *context, struct server *server);
};

/* What all connections share. */
struct reception {
	const struct recipient *recipient;		/* NULL for the spool */
	const struct pmupipe_span_setup *span_setup;	/* NULL: neither spans nor timelines */
	const struct allowed_users *allowed;
	enum pmupipe_rank rank;
	bool starts_timelines;	/* of others' runtimes, which have not asked for it */
	struct spool spool;
	struct buffer scratch;
	size_t fullest_ring;	/* of spans, in bytes, since the server last looked */
	uint32_t period_us;
	const pid_t *targets;	/* whose descendants are the subject, or NULL */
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
	struct line line;	/* its descriptor is -1 while there is no socket */
	enum connection_state state;
	bool survives_closing;
	bool is_stranger;
	bool is_gatords;	/* it came through that socket, */
	bool must_move;		/* which a monitor has now */
	uint64_t deadline_ns;	/* monotonic: for the metadata */

	bool has_number;
	unsigned int number;
	struct pmupipe_chunk_peer peer;
	struct client_clock clock;
	unsigned int thread_id_bytes;
	struct buffer unread;
	uint64_t position;	/* of the next byte in its recorded stream */
	int passed_fd;		/* or -1 */

	bool has_had_socket;
	bool has_had_spans;
	struct connection *spans_alone;	/* only while it is being read */
	struct span_reader spans;
	size_t next_ring;
	bool is_busy;		/* its rings had something when they were last read */
	struct namespaces namespaces;
	char process[61];	/* for metadata, if it sends none */
};

/* Counts a client that is not recorded, or no longer, and says why. */
void reception_refuse(struct reception *reception, uint32_t pid, const char *reason);

/* One that has no socket. */
void connection_init(struct connection *connection, struct reception *reception,
		     const struct pmupipe_chunk_peer *peer);
/* @by_own_path: it came through a socket that only the command was told of. */
void connection_open(struct connection *connection, struct reception *reception, int fd,
		     bool by_own_path);
/* @spans_alone, which may be NULL, is the same process. It is merged into this once that greets. */
void connection_read(struct connection *connection, struct connection *spans_alone);
/* For one that survives it. Its spans go on. */
void connection_hang_up(struct connection *connection);
bool connection_is_over(const struct connection *connection);
void connection_drop(struct connection *connection, const char *reason);
void connection_take_number(struct connection *connection);
void connection_record(struct connection *connection, const uint8_t *packets, size_t bytes);
void connection_check_deadline(struct connection *connection, uint64_t now_ns);
/* Asks the client to send no more. */
void connection_quieten(struct connection *connection);
/* Returns the descriptor if the client must be drained until it leaves, or -1. */
int connection_close(struct connection *connection);

/* Whether it is a service of that process, and an arena could join it. */
bool connection_lacks_spans(const struct connection *connection,
			    const struct pmupipe_chunk_peer *peer);
/* Takes over @reader. If that has no header, the loss is recorded. */
void connection_add_spans(struct connection *connection, const struct span_reader *reader,
			  const struct pmupipe_request *request);
/* As far as there is room. Spans that have been cut are closed once all are read. */
void connection_read_spans(struct connection *connection);
void connection_peek_spans(struct connection *connection, open_spans_fn *take, void *context);
void connection_cut_spans(struct connection *connection);
void connection_close_spans(struct connection *connection);

#endif
