/* SPDX-License-Identifier: MIT */
/* Hash tables of zeroed structs, over uthash. They keep the order of insertion. */
#ifndef UTIL_MAP_H
#define UTIL_MAP_H

#include <stddef.h>
#include <stdint.h>

#include "memory.h"

/* Starts as all zero. */
struct map {
	struct map_entry *first;
};

/* For structs whose first member is a uint64_t key. A get adds one of @size if there is none. */
void *map_find(const struct map *map, uint64_t key);
__attribute__((returns_nonnull)) void *map_get(struct map *map, uint64_t key, size_t size);

/* For any other key, which must have no padding. The map keeps a copy. */
void *map_find_key(const struct map *map, const void *key, size_t key_bytes);
__attribute__((returns_nonnull))
void *map_get_key(struct map *map, const void *key, size_t key_bytes, size_t size);
const void *map_key(const void *member);

void *map_first(const struct map *map);
/* NULL after the last, and after NULL. */
void *map_next(const void *member);
size_t map_count(const struct map *map);
/* For uint64_t keys. */
void map_sort(struct map *map);
/* These two free the structs, but not what those point to. */
void map_remove(struct map *map, void *member);
void map_free(struct map *map);

/* The body may remove @member. */
#define map_for_each(type, member, map)							\
	for (typeof(type) *(member) = map_first(map), *member##_next = map_next(member);	\
	     member; (member) = member##_next, member##_next = map_next(member))

#endif
