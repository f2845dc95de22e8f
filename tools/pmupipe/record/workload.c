// SPDX-License-Identifier: MIT
#include <err.h>
#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "signals.h"
#include "workload.h"

#define EXIT_NOT_EXECUTABLE	126
#define EXIT_NOT_FOUND		127

int workload_watch(pid_t pid)
{
	int fd = (int)syscall(SYS_pidfd_open, pid, 0);

	if (fd < 0)
		errx(EXIT_FAILURE, "cannot follow %d: %m: give -p the id of a running process",
		     pid);
	return fd;
}

bool workload_start(struct workload *workload, char **command, bool stdout_to_stderr)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	int err;

	posix_spawn_file_actions_init(&actions);
	if (stdout_to_stderr)
		posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	posix_spawnattr_setsigmask(&attributes, signals_original_mask());

	err = posix_spawnp(&workload->pid, command[0], &actions, &attributes, command, environ);
	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	if (!err)
		return true;

	warnx("cannot run '%s': %s: check %s", command[0], strerror(err),
	      err == ENOENT ? "its name and PATH" : "that it is a program for this machine");
	workload->pid = 0;
	workload->status = err == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE;
	return false;
}

bool workload_running(struct workload *workload)
{
	int status;

	if (workload->pid && waitpid(workload->pid, &status, WNOHANG) > 0) {
		workload->pid = 0;
		workload->status = WIFSIGNALED(status) ? EXIT_BY_SIGNAL + WTERMSIG(status) :
							 WEXITSTATUS(status);
	}
	return workload->pid;
}
