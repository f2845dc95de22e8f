/* SPDX-License-Identifier: MIT */
/* The paths of cgroups of version 2. Their ids are the inode numbers of their directories. */
#ifndef RECORD_SYMBOLS_CGROUPS_H
#define RECORD_SYMBOLS_CGROUPS_H

#include "util/map.h"

struct cgroup_path {
	uint64_t id;
	char path[];
};

/* Adds all that there are now to a map of those. */
void cgroups_read(struct map *paths);
/* From a path within the hierarchy or in the file system. Ends the program if there is none. */
char *cgroups_resolve(const char *written);

#endif
