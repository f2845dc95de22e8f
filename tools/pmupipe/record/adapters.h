/* SPDX-License-Identifier: MIT */
/* For --operators: has the command load the adapters of tools/runtimes, and hears what they say. */
#ifndef RECORD_ADAPTERS_H
#define RECORD_ADAPTERS_H

#include <pmupipe.h>

struct adapters {
	int log_fd;
	char **problems;
	size_t nr_problems;
};

/* Changes our environment, for the command to inherit. Ends the program if they are missing. */
void adapters_export(struct adapters *adapters);
/* Once the command has ended. @stream, which may be NULL, gets the problems as notes. */
void adapters_conclude(struct adapters *adapters, struct pmupipe_stream *stream);
/* Prints the problems, and frees them. */
void adapters_warn(struct adapters *adapters);

#endif
