// SPDX-License-Identifier: MIT
#include <fts.h>
#include <mntent.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "cgroups.h"
#include "util/parse.h"

#define ROOT_ID	1

/* NULL if it is not mounted. */
static char *find_mount(void)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *entry;
	char *path = NULL;

	while (mounts && !path && (entry = getmntent(mounts)))
		if (!strcmp(entry->mnt_type, "cgroup2"))
			path = checked(strdup(entry->mnt_dir));
	if (mounts)
		endmntent(mounts);
	return path;
}

static void add(struct map *paths, uint64_t id, const char *path)
{
	struct cgroup_path *entry;

	if (map_find(paths, id))
		return;
	entry = map_get(paths, id, sizeof(*entry) + strlen(path) + 1);
	memcpy(entry->path, path, strlen(path));
}

void cgroups_read(struct map *paths)
{
	char *const roots[] = { find_mount(), NULL };
	FTS *tree = *roots ? fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, NULL) : NULL;
	const FTSENT *entry;

	if (!tree)
		add(paths, ROOT_ID, "/");
	while (tree && (entry = fts_read(tree)))
		if (entry->fts_info == FTS_D)
			add(paths, entry->fts_ino,
			    entry->fts_level ? entry->fts_path + strlen(*roots) : "/");
	if (tree)
		fts_close(tree);
	free(*roots);
}

char *cgroups_resolve(const char *written)
{
	char *mount = find_mount(), *full, *real, *path;
	size_t length = mount ? strlen(mount) : 0;
	struct stat directory;

	if (!mount)
		errx(EXIT_FAILURE, "-G needs cgroups of version 2: mount them, or use -p");
	/* As /proc/PID/cgroup has it. */
	written += strncmp(written, "0::", 3) ? 0 : 3;
	full = format("%s/%s", strncmp(written, mount, length) ? mount : "", written);
	real = realpath(full, NULL);
	if (!real || strncmp(real, mount, length) != 0 || stat(real, &directory) ||
	    !S_ISDIR(directory.st_mode))
		errx(EXIT_FAILURE, "there is no cgroup '%s': give the path that /proc/PID/cgroup shows",
		     written);
	path = checked(strdup(real[length] ? real + length : "/"));
	free(mount);
	free(full);
	free(real);
	return path;
}
