/* SPDX-License-Identifier: MIT */
/* The sockets on which clients find a recorder. */
#ifndef RECORD_SERVER_LISTENERS_H
#define RECORD_SERVER_LISTENERS_H

#include <stdbool.h>

/* Those for spans come first, as a program's arena comes before its service. */
enum {
	LISTEN_SPANS_BESIDE_PATH,
	LISTEN_SPANS_ABSTRACT,
	LISTEN_SPANS_IN_DIRECTORY,
	LISTEN_GATORD,		/* these two speak the pipe protocol */
	LISTEN_PATH,
	NR_LISTENERS
};

struct listeners {
	int fds[NR_LISTENERS];		/* -1 where we could not listen */
	int errors[NR_LISTENERS];	/* then, the errno */
	bool takes_spans;
	char *path;
	char *directory;		/* that we made for the path, if any */
};

/*
 * With no @path, that in PMUPIPE_SOCKET serves if it is free, or else a new
 * one. Sets the variable for our children. Says why, if @path is no good.
 */
bool listeners_open(struct listeners *listeners, const char *path, bool takes_spans);
bool listeners_add(struct listeners *listeners, int which, const char *name);
/* Unless the path is the same. False if it is held, or for any other failure. */
bool listeners_add_gatord(struct listeners *listeners);
/* Says which clients cannot reach us. */
void listeners_warn(const struct listeners *listeners);
void listeners_close_those_for_spans(struct listeners *listeners);
void listeners_close(struct listeners *listeners);

#endif
