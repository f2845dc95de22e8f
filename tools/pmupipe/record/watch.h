/* SPDX-License-Identifier: MIT */
/* Waits for the processes of -p, or the threads of -t, to end. */
#ifndef RECORD_WATCH_H
#define RECORD_WATCH_H

#include "settings.h"

struct watch {
	int fd;			/* readable when a process has ended; -1 if there is none */
	int *pid_fds;
	size_t nr;
	size_t nr_running;
	const pid_t *tids;
};

/* Ends the program unless they all run. */
void watch_open(struct watch *watch, const struct record_settings *settings);
/* Whether there were any, and all have ended. The end of a thread shows only here. */
bool watch_is_over(struct watch *watch);
void watch_close(struct watch *watch);

#endif
