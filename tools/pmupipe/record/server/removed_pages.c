// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "codec/rendezvous.h"
#include "removed_pages.h"
#include "util/map.h"
#include "util/process.h"

static bool names_a_page(const char *text)
{
	const char *name = strrchr(text, '/');

	return name && strstr(name, PMUPIPE_WAIT_PAGE_PREFIX) == name + 1 &&
	       strstr(name, " (deleted)");
}

/* Returns an O_PATH descriptor, or -1. */
static int find_in_process(pid_t pid)
{
	char *path = format("/proc/%d/maps", pid), *line = NULL, *rest;
	FILE *maps = fopen(path, "re");
	size_t room = 0;
	int fd = -1;

	while (maps && fd < 0 && getline(&line, &room, maps) > 0) {
		uint64_t start;

		if (!names_a_page(line))
			continue;
		start = strtoull(line, &rest, 16);
		free(path);
		path = format("/proc/%d/map_files/%" PRIx64 "-%llx", pid, start,
			      strtoull(rest + 1, NULL, 16));
		fd = open(path, O_PATH | O_CLOEXEC);
	}
	if (maps)
		fclose(maps);
	free(line);
	free(path);
	return fd;
}

/* The process may have mapped another file there since we looked. */
static bool is_removed_page(const char *link, dev_t device, struct stat *file)
{
	char target[PATH_MAX] = "";

	return readlink(link, target, sizeof(target) - 1) > 0 && names_a_page(target) &&
	       !stat(link, file) && S_ISREG(file->st_mode) && !file->st_nlink &&
	       file->st_dev == device;
}

bool removed_pages_visit(const char *directory, const pid_t *targets,
			 bool (*visit)(int directory, const char *link, void *context),
			 void *context)
{
	struct stat parent, file;
	struct map inodes = {};
	bool has_found;

	if (geteuid() || stat(directory, &parent))
		return false;
	for_each_pid(pid, ALL_PROCESSES) {
		bool is_wanted = !targets || process_descends_from(*pid, targets);
		int fd = is_wanted ? find_in_process(*pid) : -1;
		char *link;

		if (fd < 0)
			continue;
		link = format("/proc/self/fd/%d", fd);
		if (is_removed_page(link, parent.st_dev, &file) &&
		    !map_find(&inodes, file.st_ino)) {
			map_get(&inodes, file.st_ino, sizeof(uint64_t));
			visit(AT_FDCWD, link, context);
		}
		free(link);
		close(fd);
	}
	has_found = map_count(&inodes);
	map_free(&inodes);
	return has_found;
}
