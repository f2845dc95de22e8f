// SPDX-License-Identifier: MIT
/*
 * bench-switch ROUNDS FILE: two processes pass a byte to and fro. Prints the time
 * that ROUNDS round trips take in nanoseconds, the task switches among them, and
 * how much FILE grew, which shows whether a recorder did its writing meanwhile.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"

/* Untimed, so that the window opens on a recorder in its steady state. */
#define WARM_UP_ROUNDS	20000

struct mark {
	uint64_t time_ns;
	uint64_t switches;
	uint64_t size;
};

static uint64_t count_switches(void)
{
	FILE *file = fopen("/proc/stat", "re");
	char line[256];

	while (file && fgets(line, sizeof(line), file)) {
		if (!strncmp(line, "ctxt ", strlen("ctxt "))) {
			fclose(file);
			return strtoull(line + strlen("ctxt "), NULL, 10);
		}
	}
	errx(EXIT_FAILURE, "/proc/stat does not count switches");
}

static struct mark take_mark(const char *path)
{
	struct stat file;

	if (stat(path, &file))
		err(EXIT_FAILURE, "%s", path);
	return (struct mark){
		pmupipe_clock_ns(CLOCK_MONOTONIC_RAW), count_switches(), file.st_size,
	};
}

static void serve(int to, int from, unsigned long rounds)
{
	char byte = 0;

	while (rounds--)
		if (write(to, &byte, 1) != 1 || read(from, &byte, 1) != 1)
			err(EXIT_FAILURE, "pipe");
}

int main(int argc, char **argv)
{
	unsigned long rounds = argc == 3 ? strtoul(argv[1], NULL, 10) : 0;
	struct mark start, end;
	int there[2], back[2];
	char byte;
	pid_t child;

	if (!rounds)
		errx(EXIT_FAILURE, "usage: bench-switch ROUNDS FILE");
	child = pipe(there) || pipe(back) ? -1 : fork();
	if (child < 0)
		err(EXIT_FAILURE, "cannot start the partner");
	if (!child) {
		close(there[1]);
		while (read(there[0], &byte, 1) == 1 && write(back[1], &byte, 1) == 1)
			;
		return 0;
	}

	serve(there[1], back[0], WARM_UP_ROUNDS);
	start = take_mark(argv[2]);
	serve(there[1], back[0], rounds);
	end = take_mark(argv[2]);
	printf("%lu %lu %lu\n", end.time_ns - start.time_ns, end.switches - start.switches,
	       end.size - start.size);
	return 0;
}
