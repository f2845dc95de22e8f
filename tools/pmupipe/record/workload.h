/* SPDX-License-Identifier: MIT */
/* The command that is recorded. It is never sent a signal. */
#ifndef RECORD_WORKLOAD_H
#define RECORD_WORKLOAD_H

#include <stdbool.h>
#include <sys/types.h>

struct workload {
	pid_t pid;	/* 0 unless it is running */
	int status;	/* as a shell would give it */
};

/* Returns a descriptor that is readable once @pid has ended, or ends the program. */
int workload_watch(pid_t pid);
/* On failure, says why and sets the status. */
bool workload_start(struct workload *workload, char **command, bool stdout_to_stderr);
bool workload_running(struct workload *workload);

#endif
