/* SPDX-License-Identifier: MIT */
/* What programs with spans, and other recorders, ask of this one. */
#ifndef RECORD_SERVER_REQUESTS_H
#define RECORD_SERVER_REQUESTS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/socket.h>

struct server;

/* A connection that has yet to say what it wants. */
struct request {
	int fd;
	int listener;
	struct ucred credentials;
	uint64_t deadline_ns;	/* monotonic */
};

void request_open(struct request *request, int fd, int listener);
/* Deals with it if it has come, or if it is overdue. True if it has been closed. */
bool request_serve(struct server *server, struct request *request, bool is_overdue);

#endif
