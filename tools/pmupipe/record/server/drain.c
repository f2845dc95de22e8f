// SPDX-License-Identifier: MIT
#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/array.h"
#include "drain.h"
#include "util/memory.h"

static void drain(const int *fds, size_t nr_fds)
{
	struct pollfd *clients = zeroed(nr_fds, sizeof(*clients));
	char discarded[1 << 16];

	for (size_t i = 0; i < nr_fds; i++)
		clients[i] = (struct pollfd) { .fd = fds[i], .events = POLLIN };
	while (nr_fds) {
		poll(clients, nr_fds, -1);
		for (size_t i = nr_fds; i--;) {
			ssize_t length = read(clients[i].fd, discarded, sizeof(discarded));

			if (length > 0 || (length < 0 && errno == EAGAIN))
				continue;
			close(clients[i].fd);
			clients[i] = clients[--nr_fds];
		}
	}
	free(clients);
}

static int compare_fds(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

/* The device, the capture, and whatever pipe somebody waits on for our end. */
static void close_all_but(const int *fds, size_t nr_fds)
{
	DIR *open_fds = opendir("/proc/self/fd");
	const struct dirent *entry;

	while (open_fds && (entry = readdir(open_fds))) {
		int fd = (int)strtol(entry->d_name, NULL, 10);

		if (*entry->d_name != '.' && fd != dirfd(open_fds) &&
		    !bsearch(&fd, fds, nr_fds, sizeof(*fds), compare_fds))
			close(fd);
	}
	if (open_fds)
		closedir(open_fds);
}

static void detach(void)
{
	static const int ignored[] = { SIGINT, SIGTERM, SIGHUP };

	/* It ends with its clients, and to end it sooner would end them. */
	for (size_t i = 0; i < ARRAY_SIZE(ignored); i++)
		signal(ignored[i], SIG_IGN);
	setsid();
	prctl(PR_SET_NAME, "pmupipe-drain");
	if (chdir("/"))
		warn("cannot leave the working directory");
}

void drain_until_closed(int *fds, size_t nr_fds)
{
	pid_t child;

	if (!nr_fds)
		return;

	sort(fds, nr_fds, compare_fds);
	child = fork();
	if (!child) {
		detach();
		close_all_but(fds, nr_fds);
		drain(fds, nr_fds);
		_exit(EXIT_SUCCESS);
	}

	if (child < 0) {
		warn("waiting for the clients to leave, because no process could be started");
		drain(fds, nr_fds);
		return;
	}
	for (size_t i = 0; i < nr_fds; i++)
		close(fds[i]);
}
