/* SPDX-License-Identifier: MIT */
/* The names of spans, and their nestings. Both are made once and never change. */
#ifndef PMUPIPE_PROFILER_PATHS_H
#define PMUPIPE_PROFILER_PATHS_H

#include <pmupipe.h>
#include <stdbool.h>

/* Outside the library, this is a &struct pmupipe_span_handle. */
struct pmupipe_path {
	const struct pmupipe_path *parent;
	const char *name;	/* interned, like @backend */
	const char *backend;	/* or NULL */
	uint32_t id;
	uint16_t depth;
	bool is_recursive;	/* an ancestor has its name */
	/* Atomic, and the one thing that changes: the last that pmupipe_span_next() went on to. */
	const struct pmupipe_path *follower;
};

/* Spans of the second are dropped. */
extern const struct pmupipe_path pmupipe_root_path, pmupipe_overflow_path;

/*
 * An interned name is its text, and then a zero. For a node, its kind takes the place of that
 * zero, and its type, shape and backend follow. It is padded with zeros to more than a unit.
 */
static inline const char *pmupipe_name_text(const struct pmupipe_name *name)
{
	return (const char *)name;
}

/* How much of @text a name takes. */
size_t pmupipe_name_bytes(const char *text);
/* Two zeros are added to @bytes. */
const struct pmupipe_name *pmupipe_intern_bytes(const void *bytes, size_t length);

/* The outermost with @name among @path and its ancestors, or NULL. */
const struct pmupipe_path *pmupipe_find_ancestor(const struct pmupipe_path *path, const char *name);
/* Past the limits, or out of memory, this is the overflow path. It takes no lock. */
const struct pmupipe_path *pmupipe_find_path(const struct pmupipe_path *parent, const char *name,
					     const char *backend);

#endif
