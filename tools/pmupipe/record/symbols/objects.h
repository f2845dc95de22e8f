/* SPDX-License-Identifier: MIT */
/* The files that processes run code from. An open one stays readable, whatever becomes of it. */
#ifndef RECORD_SYMBOLS_OBJECTS_H
#define RECORD_SYMBOLS_OBJECTS_H

#include <stdbool.h>
#include <sys/stat.h>

#include "jit_map.h"
#include "util/map.h"

struct object {
	char *path;		/* as its process sees it */
	uint64_t inode;
	bool is_jit_map;
	struct jit_map *lines;	/* if it is one */
	bool is_in_use;		/* for objects_sweep() */
	pid_t pid;		/* the last that it was sought for */
	bool is_missing;	/* for that one */
	int fd;			/* or -1 */
	struct timespec modified;
	struct symbol *found;	/* sorted */
	size_t nr_found;
	bool is_loaded;
	struct elf_file *elf;	/* while it is loaded, unless it cannot be read */
};

/* Kept from when the process was last seen alive. */
struct process_user {
	bool is_known;
	uid_t id;
};

/* Starts as all zero. */
struct objects {
	struct map by_key;
	struct object **all;
	size_t nr;
	size_t nr_open;
	size_t nr_jit_maps;
};

struct object *objects_get(struct objects *objects, const char *path, uint64_t device,
			   uint64_t inode);
/* The /tmp/perf-PID.map of a process, or NULL if it has none. */
struct object *objects_get_jit_map(struct objects *objects, pid_t pid, struct process_user *user);
/* Tries the roots of both processes. One that @is_needed may take more of our descriptors. */
void objects_open(struct objects *objects, struct object *object, pid_t pid, pid_t parent,
		  bool is_needed);
/* The function at @offset, valid until the next call. Without a size if nothing is known. */
struct symbol objects_find(struct objects *objects, struct object *object, uint64_t offset);
/* After a batch of those. It frees the tables of symbols, which are large. */
void objects_unload(struct objects *objects);
/* Frees those that are not marked as in use, and clears the marks. */
void objects_sweep(struct objects *objects);

#endif
