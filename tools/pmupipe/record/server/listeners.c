// SPDX-License-Identifier: MIT
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/socket_address.h"
#include "codec/rendezvous.h"
#include "listeners.h"
#include "util/memory.h"

static int new_socket(void)
{
	return socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
}

/* A recorder that was killed leaves its socket behind. */
static void remove_if_stale(const struct sockaddr_un *address)
{
	struct stat file;
	int probe;

	if (lstat(address->sun_path, &file) || !S_ISSOCK(file.st_mode))
		return;
	probe = new_socket();
	if (connect(probe, (const struct sockaddr *)address, sizeof(*address)) &&
	    errno == ECONNREFUSED)
		unlink(address->sun_path);
	close(probe);
}

bool listeners_add(struct listeners *listeners, int which, const char *name)
{
	struct sockaddr_un address;
	mode_t mask;
	int fd;

	listeners->errors[which] = ENAMETOOLONG;
	if (!pmupipe_socket_address(&address, name))
		return false;
	remove_if_stale(&address);

	/* Anyone may connect: credentials decide, as they must on the abstract socket. */
	mask = umask(0111);
	fd = new_socket();
	if (fd >= 0 && !bind(fd, (struct sockaddr *)&address, sizeof(address)) &&
	    !listen(fd, SOMAXCONN))
		listeners->fds[which] = fd;
	listeners->errors[which] = listeners->fds[which] < 0 ? errno : 0;
	umask(mask);
	if (listeners->errors[which] && fd >= 0)
		close(fd);
	return !listeners->errors[which];
}

static void announce(struct listeners *listeners, const char *path)
{
	/* A client may change its directory. */
	listeners->path = realpath(path, NULL) ?: checked(strdup(path));
	if (!pmupipe_socket_address(&(struct sockaddr_un) {}, listeners->path))
		setenv(PMUPIPE_SOCKET_VARIABLE, path, true);
	else
		setenv(PMUPIPE_SOCKET_VARIABLE, listeners->path, true);
}

static char *beside(const char *path)
{
	return format("%s" PMUPIPE_SPAN_SOCKET_SUFFIX, path);
}

/* It is bound as if beside @bound. */
static void listen_for_spans(struct listeners *listeners, const char *bound, const char *path)
{
	char *from = beside(bound), *to = beside(path);

	if (listeners->takes_spans && listeners_add(listeners, LISTEN_SPANS_BESIDE_PATH, from) &&
	    bound != path && rename(from, to))
		listeners->errors[LISTEN_SPANS_BESIDE_PATH] = errno;
	free(from);
	free(to);
}

static bool listen_on_path(struct listeners *listeners, const char *path)
{
	if (!listeners_add(listeners, LISTEN_PATH, path))
		return false;
	listen_for_spans(listeners, path, path);
	announce(listeners, path);
	return true;
}

/*
 * Knowing the name proves that a client comes from the command, even after it
 * has exited. /proc/net/unix shows the name that was bound, so it gets another.
 */
static void listen_on_secret_path(struct listeners *listeners)
{
	char *directory = format("%s/pmupipe.XXXXXX", getenv("TMPDIR") ?: "/tmp"), *bound, *path;
	uint64_t secret;

	if (getentropy(&secret, sizeof(secret)) || !mkdtemp(directory)) {
		listeners->errors[LISTEN_PATH] = errno;
		free(directory);
		return;
	}
	listeners->directory = directory;
	bound = format("%s/%016x", directory, 0);
	path = format("%s/%016" PRIx64, directory, secret);
	if (listeners_add(listeners, LISTEN_PATH, bound)) {
		/* The command may give up its privileges. */
		if (rename(bound, path) || chmod(directory, 0711))
			listeners->errors[LISTEN_PATH] = errno;
		listen_for_spans(listeners, bound, path);
		announce(listeners, path);
	}
	free(bound);
	free(path);
}

bool listeners_open(struct listeners *listeners, const char *path, bool takes_spans)
{
	const char *inherited = getenv(PMUPIPE_SOCKET_VARIABLE);

	*listeners = (struct listeners) { .takes_spans = takes_spans };
	for (int i = 0; i < NR_LISTENERS; i++)
		listeners->fds[i] = -1;
	if (path && !listen_on_path(listeners, path)) {
		warnx("cannot listen on %s: %s: choose another --socket", path,
		      strerror(listeners->errors[LISTEN_PATH]));
		return false;
	}
	if (!path && !(inherited && listen_on_path(listeners, inherited)))
		listen_on_secret_path(listeners);
	return true;
}

bool listeners_add_gatord(struct listeners *listeners)
{
	return (listeners->path && !strcmp(listeners->path, PMUPIPE_GATORD_SOCKET)) ||
	       listeners_add(listeners, LISTEN_GATORD, PMUPIPE_GATORD_SOCKET);
}

void listeners_warn(const struct listeners *listeners)
{
	int err = listeners->errors[LISTEN_GATORD];

	if (err == EADDRINUSE)
		warnx("gatord or another recorder holds its socket: stop it to record Arm NN");
	else if (err)
		warnx("cannot listen on gatord's socket, for Arm NN: %s", strerror(err));

	err = listeners->errors[LISTEN_PATH];
	if (err)
		warnx("cannot make a socket in TMPDIR: %s: name one with --socket", strerror(err));

	err = listeners->errors[LISTEN_SPANS_IN_DIRECTORY];
	if (err)
		warnx("cannot make a socket in %s: %s: only programs that have %s set can bring spans",
		      pmupipe_rendezvous_directory(), strerror(err), PMUPIPE_SOCKET_VARIABLE);
}

void listeners_close_those_for_spans(struct listeners *listeners)
{
	if (listeners->fds[LISTEN_SPANS_BESIDE_PATH] >= 0 && *listeners->path != '@') {
		char *path = beside(listeners->path);

		unlink(path);
		free(path);
	}
	for (int i = 0; i < LISTEN_GATORD; i++) {
		if (listeners->fds[i] >= 0)
			close(listeners->fds[i]);
		listeners->fds[i] = -1;
	}
}

void listeners_close(struct listeners *listeners)
{
	listeners_close_those_for_spans(listeners);
	if (listeners->path && *listeners->path != '@')
		unlink(listeners->path);
	if (listeners->directory)
		rmdir(listeners->directory);
	for (int i = 0; i < NR_LISTENERS; i++)
		if (listeners->fds[i] >= 0)
			close(listeners->fds[i]);
	free(listeners->path);
	free(listeners->directory);
}
