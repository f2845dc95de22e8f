/* SPDX-License-Identifier: MIT */
/* The command that is recorded. It is never sent a signal. */
#ifndef RECORD_WORKLOAD_H
#define RECORD_WORKLOAD_H

#include <pmupipe.h>
#include <stdbool.h>
#include <sys/types.h>

struct workload {
	pid_t pid;	/* 0 unless it is running */
	int status;	/* as a shell would give it */
	int signal;	/* that killed it, or 0 */
	uint64_t start_ns;	/* raw */
	uint64_t end_ns;	/* 0 until it has been seen to end */
};

/* On failure, says why and sets the status. */
bool workload_start(struct workload *workload, char **command, int stdout_fd);
/* Also reaps the orphans among its descendants. */
bool workload_running(struct workload *workload);
/* Says in a capture how it ended, if it has. Returns 0 or a negative errno. */
int workload_note(const struct workload *workload, struct pmupipe_stream *stream);
/* Returns its exit status. Only a signal leaves it running. Names whatever is left running. */
int workload_await(struct workload *workload);

#endif
