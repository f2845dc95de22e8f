// SPDX-License-Identifier: MIT
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "destination.h"
#include "read/capture.h"

/* An earlier export of samples is not one: it can be made again. */
static bool is_capture(const char *path)
{
	struct pmupipe_error error;
	struct capture *capture;
	struct stat file;
	bool precious;
	int fd;

	if (stat(path, &file) || !S_ISREG(file.st_mode))
		return false;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	capture = fd < 0 ? NULL : capture_open(fd, &error);
	if (!capture)
		return false;
	precious = !capture->is_plain_stream || description_peer(&capture->description, 0).pid;
	capture_close(capture);
	return precious;
}

void destination_check(const char *path)
{
	if (strcmp(path, "-") != 0 && is_capture(path))
		errx(EXIT_FAILURE,
		     "%s is a capture, which would be lost: choose another name, or remove it",
		     path);
}

FILE *destination_open(const char *path, const char *option)
{
	FILE *out;

	destination_check(path);
	out = strcmp(path, "-") != 0 ? fopen(path, "we") : stdout;
	if (!out)
		errx(EXIT_FAILURE, "cannot write %s: %m: choose another place with %s", path,
		     option);
	return out;
}

void destination_close(FILE *out, const char *path, const char *option)
{
	bool is_file = out != stdout;

	if (fflush(out) || ferror(out) || (is_file && fclose(out)))
		errx(EXIT_FAILURE, "cannot write %s: %m: choose another place with %s",
		     is_file ? path : "the result", option);
}
