// SPDX-License-Identifier: MIT
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "archive.h"
#include "base/clock.h"
#include "util/memory.h"
#include "util/parse.h"

#define SUFFIX	".pmu"
/* What follows the stem. A capture that was never finished takes room too. */
#define TIME_PATTERN	"-????????T??????.??????Z" SUFFIX "*"

static const char *directory_of(const struct archive *archive)
{
	return *archive->directory ? archive->directory : ".";
}

void archive_open(struct archive *archive, const char *output)
{
	const char *name = basename(output);
	size_t length = strlen(name);
	struct stat file;

	if (!strcmp(output, "-"))
		errx(EXIT_USAGE, "--flight writes a file for each trigger: name them with -o");
	if (length >= strlen(SUFFIX) && !strcmp(name + length - strlen(SUFFIX), SUFFIX))
		length -= strlen(SUFFIX);
	if (*name && !stat(output, &file) && S_ISDIR(file.st_mode))
		*archive = (struct archive) { format("%s/", output), format("pmupipe") };
	else
		*archive = (struct archive) {
			format("%.*s", (int)(name - output), output),
			length ? format("%.*s", (int)length, name) : format("pmupipe"),
		};
	if (access(directory_of(archive), R_OK | W_OK | X_OK))
		errx(EXIT_FAILURE, "cannot write captures in %s: %s: choose another place with -o",
		     directory_of(archive), strerror(errno));
}

uint64_t archive_room(const struct archive *archive, const struct flight_options *options)
{
	DIR *directory = opendir(directory_of(archive));
	size_t stem_length = strlen(archive->stem);
	uint64_t nr = 0, bytes = 0;
	const struct dirent *entry;
	struct stat file;

	while (directory && (entry = readdir(directory))) {
		if (!strncmp(entry->d_name, archive->stem, stem_length) &&
		    !fnmatch(TIME_PATTERN, entry->d_name + stem_length, 0) &&
		    !fstatat(dirfd(directory), entry->d_name, &file, 0)) {
			nr++;
			bytes += file.st_size;
		}
	}
	if (directory)
		closedir(directory);
	return nr < options->max_captures ? options->max_bytes - MIN(bytes, options->max_bytes) : 0;
}

char *archive_name(const struct archive *archive, uint64_t timestamp_ns)
{
	uint64_t ago_ns = pmupipe_clock_ns(CLOCK_MONOTONIC_RAW) - timestamp_ns;
	struct timespec then = pmupipe_timespec(pmupipe_clock_ns(CLOCK_REALTIME) - ago_ns);
	char date[32];
	struct tm utc;

	strftime(date, sizeof(date), "%Y%m%dT%H%M%S", gmtime_r(&then.tv_sec, &utc));
	return format("%s%s-%s.%06ldZ" SUFFIX, archive->directory, archive->stem, date,
		      then.tv_nsec / (long)NS_PER_US);
}

void archive_free(struct archive *archive)
{
	free(archive->directory);
	free(archive->stem);
}
