// SPDX-License-Identifier: MIT
#include <err.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "adapters.h"
#include "log.h"
#include "util/map.h"
#include "util/notes.h"
#include "util/text.h"

#define MAX_PROBLEMS	16
#define NOTHING_FOUND \
	"No operators were counted, since the program ran no shared llama.cpp, ONNX Runtime or PyTorch. A static build, one that the program opens itself by dlsym(), and python -I or -E give no way in: use a shared build like Debian's."

static void prepend(const char *variable, char *first)
{
	const char *rest = getenv(variable);
	char *value = format("%s%s%s", first, rest && *rest ? ":" : "", rest ?: "");

	setenv(variable, value, true);
	free(value);
	free(first);
}

static char *find_directory(void)
{
	char *self = realpath("/proc/self/exe", NULL);
	char *directory = format("%s/lib/pmupipe", self ? dirname(dirname(self)) : "/usr");
	char *preload = format("%s/preload.so", directory);

	if (access(preload, R_OK))
		errx(EXIT_FAILURE, "--operators needs %s: %m: run 'make install'", preload);
	if (strpbrk(directory, " :"))
		errx(EXIT_FAILURE,
		     "the loader cannot preload from '%s': install pmupipe to a path without spaces and colons",
		     directory);
	free(preload);
	free(self);
	return directory;
}

/* By its path, since programs close the descriptors that their children would inherit. */
static int export_log(void)
{
	int fd = memfd_create("pmupipe-runtimes", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	char *self = realpath("/proc/self", NULL), *path;

	if (fd < 0 || !self || fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_SEAL))
		err(EXIT_FAILURE, "--operators needs /proc and a memory file");
	path = format("%s/fd/%d", self, fd);
	setenv(RUNTIME_LOG_VARIABLE, path, true);
	free(path);
	free(self);
	return fd;
}

void adapters_export(struct adapters *adapters)
{
	char *directory = find_directory();
	const char *preloads = getenv("LD_PRELOAD");
	/* Last, since a sanitizer's library must be the first. */
	char *all = format("%s%s%s/preload.so", preloads ?: "", preloads && *preloads ? ":" : "",
			   directory);

	setenv("LD_PRELOAD", all, true);
	prepend("PYTHONPATH", format("%s/site", directory));
	adapters->log_fd = export_log();
	free(all);
	free(directory);
}

/* Counts each problem in @problems. Returns whether any runtime was found. */
static bool read_log(int fd, struct map *problems)
{
	FILE *log = checked(fdopen(fd, "r"));
	bool has_found = false;
	char line[1024 + 1];

	while (fgets(line, sizeof(line), log)) {
		size_t length = strcspn(line, "\n");
		int *nr;

		line[length] = '\0';
		has_found |= *line == RUNTIME_FOUND;
		if (!length || *line == RUNTIME_FOUND)
			continue;
		nr = map_count(problems) < MAX_PROBLEMS ?
		     map_get_key(problems, line + 1, length, sizeof(*nr)) :
		     map_find_key(problems, line + 1, length);
		if (nr)
			*nr += *line == RUNTIME_DONE ? -1 : 1;
	}
	fclose(log);
	return has_found;
}

void adapters_conclude(struct adapters *adapters, struct pmupipe_stream *stream)
{
	struct map problems = {};
	bool has_found;

	if (!adapters->log_fd)
		return;
	has_found = read_log(adapters->log_fd, &problems);
	adapters->log_fd = 0;
	map_for_each(int, nr, &problems)
		if (*nr > 0)
			*append(adapters->problems, adapters->nr_problems) =
				for_terminal(map_key(nr));
	map_free(&problems);
	if (!has_found && !adapters->nr_problems)
		*append(adapters->problems, adapters->nr_problems) = format(NOTHING_FOUND);
	for (size_t i = 0; stream && i < adapters->nr_problems; i++)
		pmupipe_stream_note(stream, OPERATOR_PROBLEM_NOTE, adapters->problems[i]);
}

void adapters_warn(struct adapters *adapters)
{
	for (size_t i = 0; i < adapters->nr_problems; i++) {
		warnx("%s", adapters->problems[i]);
		free(adapters->problems[i]);
	}
	free(adapters->problems);
	*adapters = (struct adapters) {};
}
