/* SPDX-License-Identifier: MIT */
/* Which file each process had at each address, and since when. Times are raw. */
#ifndef RECORD_SYMBOLS_SPACES_H
#define RECORD_SYMBOLS_SPACES_H

#include "objects.h"

struct mapping {
	uint64_t start;
	uint64_t end;
	uint64_t offset;
	struct object *object;
};

/* Mappings are only ever added. An exec, or code that replaces other code, begins the next. */
struct space {
	pid_t pid;
	pid_t parent;		/* 0 if it is not known */
	uint64_t number;	/* no two have the same */
	uint64_t since_ns;
	uint64_t until_ns;	/* UINT64_MAX while it is the latest of its process */
	uint64_t looked_ns;	/* the last time that /proc was asked */
	uint64_t sampled_ns;	/* of the latest sample that has been scanned */
	struct mapping *mappings;
	size_t nr_mappings;
	struct object *jit_map;	/* or NULL */
	struct process_user user;
	uint64_t jit_sought_ns;	/* the last time that it was sought */
	uint64_t *unnamed;	/* sampled addresses in no file, which a JIT may yet name */
	size_t nr_unnamed;
	struct space *older;
};

/* Starts as all zero. */
struct spaces {
	struct map by_pid;
	struct objects objects;
	uint64_t nr_made;
};

struct space *spaces_at(struct spaces *spaces, pid_t pid, uint64_t time_ns);
/* Adds what /proc shows and the space lacks. */
void spaces_look(struct spaces *spaces, struct space *space);
/* NULL if it has none there. */
const struct mapping *space_mapping(const struct space *space, uint64_t address);

/* These must come in the order of time. */
void spaces_fork(struct spaces *spaces, pid_t pid, pid_t parent, uint64_t time_ns);
void spaces_exec(struct spaces *spaces, pid_t pid, uint64_t time_ns);
/* Without an object, the mapping is anonymous. */
void spaces_map(struct spaces *spaces, pid_t pid, struct mapping mapping, uint64_t time_ns);
/* Some of those were lost, so nothing that is known may hold from then on. */
void spaces_doubt(struct spaces *spaces, uint64_t time_ns);
/* Reads the JITs' maps. Code that replaces sampled code begins a space after the last sample. */
void spaces_follow_jits(struct spaces *spaces, bool is_whole);

void spaces_for_each(struct spaces *spaces, void (*visit)(void *context, struct space *space),
		     void *context);
/* Forgets what had ended @keep_ns before @now_ns. */
void spaces_prune(struct spaces *spaces, uint64_t now_ns, uint64_t keep_ns);
void spaces_free(struct spaces *spaces);

#endif
