/* SPDX-License-Identifier: MIT */
/* How clients get in: which sockets the server has, and what it takes from them. */
#ifndef RECORD_SERVER_ACCEPT_H
#define RECORD_SERVER_ACCEPT_H

#include "server.h"

/* Opens the listeners. Says why it fails. */
bool accept_prepare(struct server *server, const char *socket_path);
/* Takes up to @most from one of them. */
void accept_clients(struct server *server, int which, int most);
/* Tries for gatord's socket again, if it was yielded and it is time to. */
void accept_reclaim(struct server *server, uint64_t now_ns);

#endif
