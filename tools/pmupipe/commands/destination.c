// SPDX-License-Identifier: MIT
#include <err.h>
#include <stdlib.h>

#include "destination.h"
#include "read/reader.h"

void destination_check(const char *path)
{
	if (strcmp(path, "-") != 0 && is_capture_file(path))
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
