/* SPDX-License-Identifier: MIT */
#ifndef UTIL_SCRATCH_FILE_H
#define UTIL_SCRATCH_FILE_H

#include <unistd.h>

#include "memory.h"

#define SCRATCH_ADVICE	"set TMPDIR to a directory with room"

/* A file without a name, or -1. */
static inline int open_scratch_file(void)
{
	char *name = format("%s/pmupipe.XXXXXX", getenv("TMPDIR") ?: "/tmp");
	int fd = mkstemp(name);

	if (fd >= 0)
		unlink(name);
	free(name);
	return fd;
}

#endif
