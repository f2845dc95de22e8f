// SPDX-License-Identifier: MIT
/*
 * bench-drain file|pipe|socket BYTES: writes a capture in pieces of BYTES, with write() and
 * then through io_uring. Prints the nanoseconds per KiB of each, reader and workers included.
 */
#include <err.h>
#include <fcntl.h>
#include <pmupipe.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "stream/stream.h"

#define TOTAL_BYTES	(32UL << 20)

static char bytes[1 << 20];

static int open_output(const char *kind)
{
	int ends[2];

	if (!strcmp(kind, "file"))
		return open(".", O_WRONLY | O_TMPFILE, 0600);
	if (!strcmp(kind, "pipe") ? pipe(ends) : socketpair(AF_UNIX, SOCK_STREAM, 0, ends))
		return -1;
	if (!fork()) {
		close(ends[1]);
		while (read(ends[0], bytes, sizeof(bytes)) > 0)
			;
		_exit(0);
	}
	close(ends[0]);
	return ends[1];
}

static double time_writes(const char *kind, size_t piece, unsigned int flags)
{
	int fd = open_output(kind);
	struct pmupipe_stream *stream;
	uint64_t ns;

	if (fd < 0 || pmupipe_stream_open(&stream, NULL, fd, flags))
		errx(EXIT_FAILURE, "cannot write to a %s", kind);
	if (pmupipe_stream_flags(stream) != flags)
		errx(EXIT_FAILURE, "io_uring is forbidden here");

	ns = pmupipe_clock_ns(CLOCK_MONOTONIC_RAW);
	for (size_t done = 0; done < TOTAL_BYTES; done += piece)
		if (pmupipe_stream_append(stream, bytes, piece))
			errx(EXIT_FAILURE, "a write to the %s failed", kind);
	ns = pmupipe_clock_ns(CLOCK_MONOTONIC_RAW) - ns;

	pmupipe_stream_close(stream);
	close(fd);
	wait(NULL);
	/* The kernel frees a ring and its workers later. */
	sleep(1);
	return (double)ns * 1024 / TOTAL_BYTES;
}

int main(int argc, char **argv)
{
	size_t piece = argc == 3 ? strtoul(argv[2], NULL, 10) : 0;
	double plain;

	if (!piece || piece > sizeof(bytes))
		errx(EXIT_FAILURE, "usage: bench-drain file|pipe|socket BYTES");
	memset(bytes, 1, sizeof(bytes));
	plain = time_writes(argv[1], piece, 0);
	printf("%.0f %.0f\n", plain, time_writes(argv[1], piece, PMUPIPE_STREAM_IO_URING));
	return 0;
}
