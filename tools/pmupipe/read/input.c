// SPDX-License-Identifier: MIT
#include <err.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "input.h"
#include "util/scratch_file.h"

#define PATIENCE_NS	(500 * NS_PER_MS)

/* A capture is read more than once, which a pipe does not allow. */
static int spool(int from, const char *path)
{
	int fd = open_scratch_file();
	char buffer[1 << 16];
	ssize_t length = 0;

	while (fd >= 0 && (length = read(from, buffer, sizeof(buffer))) > 0)
		if (write(fd, buffer, length) != length)
			break;
	if (length < 0)
		err(EXIT_FAILURE, "cannot read %s", path);
	if (fd < 0 || length)
		errx(EXIT_FAILURE, "cannot copy %s to a temporary file: " SCRATCH_ADVICE, path);
	close(from);
	return fd;
}

/* A command may read a capture several times. The line is gone at the end of each. */
static void show_progress(const struct chunk_reader *chunks)
{
	uint64_t now_ns = pmupipe_clock_ns(CLOCK_MONOTONIC);
	static uint64_t next_ns;
	static bool shown;

	next_ns = next_ns ?: now_ns + PATIENCE_NS;
	if (chunks->offset + sizeof(chunks->header) > chunks->size) {
		if (shown)
			fprintf(stderr, "\r%*s\r", (int)strlen("reading 100%"), "");
		shown = false;
	} else if (now_ns >= next_ns) {
		fprintf(stderr, "\rreading %3.0f%%",
			100.0 * (double)chunks->offset / (double)chunks->size);
		next_ns = now_ns + PATIENCE_NS / 5;
		shown = true;
	}
}

struct capture *input_open(const char *path)
{
	int fd = strcmp(path, "-") != 0 ? open(path, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
	struct pmupipe_error error;
	struct capture *capture;
	struct stat file;

	if (fd < 0 || fstat(fd, &file))
		err(EXIT_FAILURE, "cannot open %s", path);
	if (!S_ISREG(file.st_mode) && !S_ISFIFO(file.st_mode) && !S_ISSOCK(file.st_mode))
		errx(EXIT_FAILURE, "cannot read %s: name a capture file, or a pipe", path);

	capture = capture_open(S_ISREG(file.st_mode) ? fd : spool(fd, path), &error);
	if (!capture)
		errx(EXIT_FAILURE, "cannot read %s: %s", path, error.text);
	if (isatty(STDERR_FILENO))
		capture->on_progress = show_progress;
	return capture;
}

struct capture *input_open_to_print(const char *path)
{
	struct capture *capture = input_open(path);

	if (isatty(STDOUT_FILENO))
		capture->on_progress = NULL;
	return capture;
}

void input_close(struct capture *capture, const char *path)
{
	fflush(stdout);
	if (capture_truncated(capture))
		warnx("%s is %s: every whole chunk was read, but totals may be short", path,
		      capture->ended ? "damaged" : "cut short");
	capture_close(capture);
}
