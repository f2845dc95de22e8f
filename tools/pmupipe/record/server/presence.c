// SPDX-License-Identifier: MIT
#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>

#include "base/directory.h"
#include "base/socket_address.h"
#include "presence.h"
#include "producer/link.h"
#include "profiler/request.h"
#include "util/memory.h"
#include "wait_pages.h"

/* A flight recorder may be writing a capture. */
#define OTHERS_ANSWER_MS	2000

char *presence_init(struct presence *presence, uint64_t flags)
{
	*presence = (struct presence) { .lock_fd = -1 };
	if (getentropy(&presence->id, sizeof(presence->id)))
		err(EXIT_FAILURE, "cannot draw a random number");
	presence->id = presence->id << 8 | flags;
	return format("@" PMUPIPE_RECORDER_PREFIX PMUPIPE_ID_FORMAT, presence->id);
}

static uint64_t id_in(const char *name)
{
	return strtoull(name + strlen(PMUPIPE_RECORDER_PREFIX), NULL, 16);
}

static void remove_directory(int parent, const char *name, int fd)
{
	unlinkat(fd, PMUPIPE_RECORDER_SOCKET, 0);
	unlinkat(parent, name, AT_REMOVEDIR);
}

static bool remove_if_stale(int parent, const char *name, void *unused)
{
	int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	struct stat directory;

	if (fd < 0)
		return false;
	/* Its id goes first: programs would trust whoever made the directory anew. */
	if (!flock(fd, LOCK_SH | LOCK_NB) && !fstat(fd, &directory) &&
	    directory.st_uid == geteuid()) {
		wait_pages_leave(pmupipe_rendezvous_directory(), id_in(name), true);
		remove_directory(parent, name, fd);
	}
	close(fd);
	return false;
}

/* Under another name, and closed to others, until it is locked. */
char *presence_prepare(struct presence *presence)
{
	const char *parent = pmupipe_rendezvous_directory();
	char *directory = format("%s/.pmupipe.XXXXXX", parent);

	pmupipe_find_in_directory(parent, PMUPIPE_RECORDER_PREFIX, remove_if_stale, NULL);
	if (!mkdtemp(directory)) {
		free(directory);
		return NULL;
	}
	presence->directory = directory;
	presence->lock_fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (presence->lock_fd < 0 || flock(presence->lock_fd, LOCK_EX | LOCK_NB))
		return NULL;
	return format("%s/" PMUPIPE_RECORDER_SOCKET, directory);
}

bool presence_show(struct presence *presence)
{
	char *directory = format("%s/" PMUPIPE_RECORDER_PREFIX PMUPIPE_ID_FORMAT,
				 pmupipe_rendezvous_directory(), presence->id);

	if (fchmod(presence->lock_fd, 0755) || rename(presence->directory, directory)) {
		free(directory);
		return false;
	}
	free(presence->directory);
	presence->directory = directory;
	return true;
}

void presence_announce(struct presence *presence, const struct allowed_users *allowed,
		       const pid_t *targets, const char *socket_path)
{
	char **directories = presence->page_directories;

	directories[0] = checked(strdup(pmupipe_rendezvous_directory()));
	if (socket_path && *socket_path == '/') {
		int length = (int)(strrchr(socket_path, '/') - socket_path);

		directories[1] = format("%.*s", length ?: 1, socket_path);
		if (!strcmp(directories[1], directories[0])) {
			free(directories[1]);
			directories[1] = NULL;
		}
	}
	for (int i = 0; i < 2 && directories[i]; i++)
		presence->has_removed_pages |=
			wait_pages_enter(directories[i], presence->id, allowed, targets);
	presence_ask_others(PMUPIPE_REQUEST_NOTIFY, presence->id & PMUPIPE_RANK_MASK);
}

void presence_withdraw(struct presence *presence)
{
	for (int i = 0; i < 2 && presence->page_directories[i]; i++) {
		wait_pages_leave(presence->page_directories[i], presence->id,
				 presence->has_removed_pages);
		free(presence->page_directories[i]);
	}
	if (presence->directory)
		remove_directory(AT_FDCWD, presence->directory, presence->lock_fd);
	if (presence->directory && presence->lock_fd >= 0)
		close(presence->lock_fd);
	free(presence->directory);
	*presence = (struct presence) { presence->id };
}

struct question {
	enum pmupipe_request_kind kind;
	enum pmupipe_rank rank;
};

/* A notice may go to anybody's recorder: it tells nothing, and is not waited for. */
static bool ask(int directory, const char *name, void *context)
{
	const struct question *question = context;
	bool is_notice = question->kind == PMUPIPE_REQUEST_NOTIFY;
	struct sockaddr_un address;
	char *abstract;
	int fd = -1;
	uid_t uid;

	if ((id_in(name) & PMUPIPE_RANK_MASK) >= question->rank)
		return false;
	/* Not by its path, which another user could make a link to any socket. */
	abstract = format("@%s", name);
	if (is_notice && pmupipe_socket_address(&address, abstract))
		fd = pmupipe_link_connect(&address, &uid);
	free(abstract);
	if (fd < 0 && pmupipe_recorder_life(id_in(name)) == PMUPIPE_LIFE_TRUSTED)
		fd = pmupipe_request_connect(id_in(name), false);
	if (fd < 0)
		return false;
	if (pmupipe_request_send(fd, &(struct pmupipe_request) { question->kind }, -1) &&
	    !is_notice)
		poll(&(struct pollfd) { fd, POLLIN }, 1, OTHERS_ANSWER_MS);
	close(fd);
	return false;
}

void presence_ask_others(enum pmupipe_request_kind kind, enum pmupipe_rank rank)
{
	pmupipe_find_in_directory(pmupipe_rendezvous_directory(), PMUPIPE_RECORDER_PREFIX, ask,
				  &(struct question) { kind, rank });
}
