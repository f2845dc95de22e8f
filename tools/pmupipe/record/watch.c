// SPDX-License-Identifier: MIT
#include <err.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "util/memory.h"
#include "util/process.h"
#include "watch.h"

void watch_open(struct watch *watch, const struct record_settings *settings)
{
	*watch = (struct watch) {
		settings->pids ? epoll_create1(EPOLL_CLOEXEC) : -1, .tids = settings->tids,
	};
	for (const pid_t *pid = settings->pids; pid && *pid; pid++) {
		int fd = (int)syscall(SYS_pidfd_open, *pid, 0);

		if (fd < 0 || epoll_ctl(watch->fd, EPOLL_CTL_ADD, fd,
					&(struct epoll_event) { EPOLLIN | EPOLLONESHOT }))
			errx(EXIT_FAILURE,
			     "cannot follow %d: %m: give -p the id of a running process", *pid);
		*append(watch->pid_fds, watch->nr) = fd;
		watch->nr_running++;
	}
}

bool watch_is_over(struct watch *watch)
{
	const pid_t *tid = watch->tids;
	struct epoll_event event;

	while (watch->nr_running && epoll_wait(watch->fd, &event, 1, 0) > 0)
		watch->nr_running--;
	while (tid && *tid && !process_of_thread(*tid))
		tid++;
	return watch->nr && (!watch->nr_running || (tid && !*tid));
}

void watch_close(struct watch *watch)
{
	for (size_t i = 0; i < watch->nr; i++)
		close(watch->pid_fds[i]);
	if (watch->fd >= 0)
		close(watch->fd);
	free(watch->pid_fds);
}
