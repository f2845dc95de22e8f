/* SPDX-License-Identifier: MIT */
/* The service's connections, one after another: to a server, or file-only to itself. */
#ifndef PMUPIPE_PRODUCER_CONNECTION_H
#define PMUPIPE_PRODUCER_CONNECTION_H

#include <pmupipe.h>
#include <sys/un.h>

#include "codec/packet.h"
#include "descriptor.h"

/* Twice a selection of every uid. */
#define PMUPIPE_MAX_COMMAND_BYTES	(256U << 10)

enum pmupipe_direction { PMUPIPE_OUTGOING, PMUPIPE_INCOMING, PMUPIPE_NR_DIRECTIONS };

/* What lasts for one connection. */
struct pmupipe_session {
	uint64_t greet_ns;		/* when the metadata is due again */
	struct pmupipe_reader unsent;	/* the metadata, or the oldest buffer, and how far it is */
	size_t received;		/* bytes of commands not yet obeyed */
	bool is_recorder;		/* it said hello */
	bool owes_directory;
	unsigned int selections_due;	/* a recorder answers each directory with one */
	uint64_t drops_before;
	uint64_t drops_told;
};

/* The service's thread's. */
struct pmupipe_connection {
	struct pmupipe_fd fd;	/* the socket or the file-only file */
	struct pmupipe_fd copies[PMUPIPE_NR_DIRECTIONS];
	int file_err;
	char name[sizeof(struct sockaddr_un)];
	struct sockaddr_un address;
	bool file_only;
	bool eager;		/* the timeline is active before the ack */
	uint64_t retry_ns;
	int last_failure;	/* so that it is logged once */
	struct pmupipe_session session;
	uint8_t metadata[512];
	uint8_t commands[PMUPIPE_MAX_COMMAND_BYTES];
};

/* Before the thread runs: opens the files and tries the server once. Sets the error sentence. */
int pmupipe_connection_start(struct pmupipe_service *service);
/* Its last step: sends the metadata, so that a server knows even the shortest program. */
void pmupipe_connection_greet(struct pmupipe_service *service);
/* In the child of fork(). */
void pmupipe_connection_disown(struct pmupipe_connection *connection);

/* The rest is for the thread, without the lock. Connects if due; returns when next. */
uint64_t pmupipe_connection_keep_up(struct pmupipe_service *service, uint64_t now_ns);
/* True if it got anywhere. */
bool pmupipe_connection_send(struct pmupipe_service *service, uint64_t now_ns);
void pmupipe_connection_receive(struct pmupipe_service *service);
void pmupipe_connection_end(struct pmupipe_service *service);
/* Also closes the files. */
void pmupipe_connection_finish(struct pmupipe_service *service);

/* In copies.c. Appends to a direction's file, if it has one. */
void pmupipe_connection_copy(struct pmupipe_service *service, enum pmupipe_direction direction,
			     const uint8_t *bytes, size_t length);
void pmupipe_note_file_error(struct pmupipe_service *service, enum pmupipe_direction direction,
			     int err);

/* In dialogue.c. Obeys the whole packets of @commands, and moves past them. */
void pmupipe_obey(struct pmupipe_service *service, struct pmupipe_reader *commands);
/* The part of the server, in a file-only service. */
void pmupipe_acknowledge_self(struct pmupipe_service *service);
/* Sends the directory if it is owed, or if it changed long enough before @now_ns. */
void pmupipe_update_directory(struct pmupipe_service *service, uint64_t now_ns);
/* False if there was no room. */
bool pmupipe_tell_drops(struct pmupipe_service *service);

#endif
