// SPDX-License-Identifier: MIT
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "descendants.h"
#include "signals.h"
#include "util/notes.h"
#include "util/text.h"
#include "workload.h"

#define EXIT_NOT_EXECUTABLE	126
#define EXIT_NOT_FOUND		127
/* For a command that got the same Ctrl-C. */
#define EXIT_GRACE_NS		NS_PER_S
#define MAX_NAMED_DESCENDANTS	5

bool workload_start(struct workload *workload, char **command, int stdout_fd)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	int err;

	posix_spawn_file_actions_init(&actions);
	if (stdout_fd != STDOUT_FILENO)
		posix_spawn_file_actions_adddup2(&actions, stdout_fd, STDOUT_FILENO);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	posix_spawnattr_setsigmask(&attributes, signals_original_mask());

	descendants_adopt();
	workload->start_ns = pmupipe_clock_ns(CLOCK_MONOTONIC_RAW);
	err = posix_spawnp(&workload->pid, command[0], &actions, &attributes, command, environ);
	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	if (!err) {
		signals_mind_command(workload->pid);
		return true;
	}

	warnx("cannot run '%s': %s: check %s", command[0], strerror(err),
	      err == ENOENT ? "its name and PATH" : "that it is a program for this machine");
	workload->pid = 0;
	workload->status = err == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE;
	return false;
}

bool workload_running(struct workload *workload)
{
	int status;
	pid_t pid;

	/* Orphans come to the main thread. What another thread has started is its own to reap. */
	while (workload->start_ns && (pid = waitpid(-1, &status, WNOHANG | __WNOTHREAD)) > 0) {
		if (pid != workload->pid)
			continue;
		workload->pid = 0;
		workload->end_ns = pmupipe_clock_ns(CLOCK_MONOTONIC_RAW);
		workload->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
		workload->status = workload->signal ? EXIT_BY_SIGNAL + workload->signal :
						      WEXITSTATUS(status);
		signals_mind_command(0);
	}
	return workload->pid;
}

static int note_number(struct pmupipe_stream *stream, const char *key, uint64_t number)
{
	char text[24];

	snprintf(text, sizeof(text), "%" PRIu64, number);
	return pmupipe_stream_note(stream, key, text);
}

int workload_note(const struct workload *workload, struct pmupipe_stream *stream)
{
	if (!workload->end_ns)
		return 0;
	return note_number(stream, EXIT_STATUS_NOTE, workload->status) ?:
	       note_number(stream, ELAPSED_NOTE, workload->end_ns - workload->start_ns) ?:
	       (workload->signal ? note_number(stream, EXIT_SIGNAL_NOTE, workload->signal) : 0);
}

static void name_survivors(const struct workload *workload)
{
	struct descendants left = descendants_find();

	if (workload->pid)
		warnx("the command is still running, since it is never sent a signal: end it with 'kill %d'",
		      workload->pid);
	for (size_t i = 0; i < MIN(left.nr, MAX_NAMED_DESCENDANTS); i++) {
		char *comm = for_terminal(left.all[i].comm);

		if (left.all[i].pid != workload->pid)
			warnx("the command's descendant %s is still running, and is counted no further: keep it in the foreground, or use 'record -p %d'",
			      comm, left.all[i].pid);
		free(comm);
	}
	if (left.nr > MAX_NAMED_DESCENDANTS)
		warnx("so are %zu more", left.nr - MAX_NAMED_DESCENDANTS);
	free(left.all);
}

int workload_await(struct workload *workload)
{
	uint64_t give_up_ns = NO_DEADLINE;

	while (workload_running(workload)) {
		uint64_t now_ns = pmupipe_clock_ns(CLOCK_MONOTONIC);

		if (signals_stop_request())
			give_up_ns = MIN(give_up_ns, now_ns + EXIT_GRACE_NS);
		if (now_ns >= give_up_ns)
			break;
		signals_poll(NULL, 0, give_up_ns);
	}
	if (workload->start_ns)
		name_survivors(workload);
	return workload->pid ? EXIT_BY_SIGNAL + signals_stop_request() : workload->status;
}
