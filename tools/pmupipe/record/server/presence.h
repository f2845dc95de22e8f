/* SPDX-License-Identifier: MIT */
/* What shows programs with spans, and other recorders, that this one is there. */
#ifndef RECORD_SERVER_PRESENCE_H
#define RECORD_SERVER_PRESENCE_H

#include "codec/rendezvous.h"
#include "users.h"

struct presence {
	uint64_t id;
	int lock_fd;
	char *directory;	/* NULL until it has been made */
	char *page_directories[2];	/* in which it has entered the pages */
	bool has_removed_pages;
};

/* Chooses an id with @flags, and returns the name of its abstract socket. Free that. */
char *presence_init(struct presence *presence, uint64_t flags);
/* Makes the locked directory, and returns the path for its socket. NULL sets errno. */
char *presence_prepare(struct presence *presence);
/* Once that socket listens: programs that start from now on find it. False sets errno. */
bool presence_show(struct presence *presence);
/* And so do those that are running. @socket_path, which may be NULL, is one that users know. */
void presence_announce(struct presence *presence, const struct allowed_users *allowed,
		       const pid_t *targets, const char *socket_path);
void presence_withdraw(struct presence *presence);

/* Sends a request to each recorder whose rank is below @rank, and waits for it. */
void presence_ask_others(enum pmupipe_request_kind kind, enum pmupipe_rank rank);

#endif
