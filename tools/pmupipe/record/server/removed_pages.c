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

struct page_search {
	pid_t pid;
	int fd;
};

static bool open_if_page(char *line, void *context)
{
	struct page_search *search = context;
	char *path, *rest;
	uint64_t start;

	if (!names_a_page(line))
		return false;
	start = strtoull(line, &rest, 16);
	path = format("/proc/%d/map_files/%" PRIx64 "-%llx", search->pid, start,
		      strtoull(rest + 1, NULL, 16));
	search->fd = open(path, O_PATH | O_CLOEXEC);
	free(path);
	return search->fd >= 0;
}

/* Returns an O_PATH descriptor, or -1. */
static int find_in_process(pid_t pid)
{
	struct page_search search = { pid, -1 };

	process_visit_maps(pid, open_if_page, &search);
	return search.fd;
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
