// SPDX-License-Identifier: MIT
/*
 * bench-loop ROUNDS FILE [FRAMES]: times ROUNDS loops of 500 million instructions, with so
 * many frames on the stack if that is more than it has anyway. Prints the window's start and
 * end in nanoseconds, and FILE's size at those moments, which shows whether a recorder did its
 * writing inside the window.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

#include "spin.h"

#define LOOP_INSTRUCTIONS	500000000UL
/* Untimed, so that the window opens on a recorder in its steady state. */
#define WARM_UP_ROUNDS		2
/* That of main(), and three of the C library. */
#define FRAMES_ABOVE		4

struct mark {
	long long time_ns;
	long long size;
};

static struct mark take_mark(const char *path)
{
	struct timespec now;
	struct stat file;

	if (stat(path, &file))
		err(EXIT_FAILURE, "%s", path);
	clock_gettime(CLOCK_MONOTONIC_RAW, &now);
	return (struct mark){ now.tv_sec * 1000000000LL + now.tv_nsec, file.st_size };
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static __attribute__((noinline)) void spin_below(long frames, unsigned long instructions)
{
	if (frames > 1)
		spin_below(frames - 1, instructions);
	else
		spin(instructions);
	/* Keeps the call from being a jump. */
	asm volatile("");
}

int main(int argc, char **argv)
{
	unsigned long rounds = argc >= 3 ? strtoul(argv[1], NULL, 10) : 0;
	long frames = argc > 3 ? strtol(argv[3], NULL, 10) : 0;
	struct mark start, end;

	if (!rounds)
		errx(EXIT_FAILURE, "usage: bench-loop ROUNDS FILE [FRAMES]");

	spin_below(frames - FRAMES_ABOVE, WARM_UP_ROUNDS * LOOP_INSTRUCTIONS);
	start = take_mark(argv[2]);
	spin_below(frames - FRAMES_ABOVE, rounds * LOOP_INSTRUCTIONS);
	end = take_mark(argv[2]);
	printf("%lld %lld %lld %lld\n", start.time_ns, end.time_ns, start.size, end.size);
	return 0;
}
