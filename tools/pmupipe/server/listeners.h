/* SPDX-License-Identifier: MIT */
/* The two sockets on which clients find a recorder. */
#ifndef SERVER_LISTENERS_H
#define SERVER_LISTENERS_H

#include <stdbool.h>

enum { LISTEN_GATORD, LISTEN_PATH, NR_LISTENERS };

struct listeners {
	int fds[NR_LISTENERS];		/* -1 where we could not listen */
	int errors[NR_LISTENERS];	/* then, the errno */
	char *path;
	char *directory;		/* that we made for the path, if any */
};

/*
 * With no @path, that in PMUPIPE_SOCKET serves if it is free, or else a new
 * one. Sets the variable for our children. Says why, if @path is no good.
 */
bool listeners_open(struct listeners *listeners, const char *path);
/* Says which clients cannot reach us. */
void listeners_warn(const struct listeners *listeners);
void listeners_close(struct listeners *listeners);

#endif
