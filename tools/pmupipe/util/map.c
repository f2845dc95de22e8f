// SPDX-License-Identifier: MIT
#include <err.h>

#include "map.h"

/* Most keys are a word or two, and are looked up at every task switch. */
#define HASH_FUNCTION(key, bytes, hash)	((hash) = hash_of(key, bytes))
#define uthash_fatal(message)		errx(EXIT_FAILURE, message)
#include <uthash.h>

static inline unsigned int hash_of(const uint8_t *key, size_t bytes)
{
	uint64_t hash = 0, word;

	for (size_t at = 0; at < bytes; at += sizeof(word)) {
		word = 0;
		if (bytes - at >= sizeof(word))
			memcpy(&word, key + at, sizeof(word));
		else
			memcpy(&word, key + at, bytes - at);
		hash = (hash ^ word ^ word >> 32) * UINT64_C(0x9e3779b97f4a7c15);
		hash ^= hash >> 32;
	}
	return hash;
}

/* The member follows, and then any key that is not a part of it. */
struct map_entry {
	UT_hash_handle hh;
};

static struct map_entry *entry_of(const void *member)
{
	return (struct map_entry *)member - 1;
}

static void *member_of(struct map_entry *entry)
{
	return entry ? entry + 1 : NULL;
}

static inline __attribute__((always_inline))
void *find(const struct map *map, const void *key, size_t key_bytes)
{
	struct map_entry *entry;

	HASH_FIND(hh, map->first, key, key_bytes, entry);
	return member_of(entry);
}

void *map_find_key(const struct map *map, const void *key, size_t key_bytes)
{
	return key_bytes == 2 * sizeof(uint64_t) ? find(map, key, 2 * sizeof(uint64_t)) :
						   find(map, key, key_bytes);
}

static void *add(struct map *map, const void *key, size_t key_bytes, size_t key_at, size_t size)
{
	struct map_entry *entry = zeroed(1, sizeof(*entry) + size);
	const void *copy = memcpy((char *)(entry + 1) + key_at, key, key_bytes);

	HASH_ADD_KEYPTR(hh, map->first, copy, key_bytes, entry);
	/* By itself, it would wait for chains of ten. */
	if (map->first->hh.tbl->num_items > map->first->hh.tbl->num_buckets)
		HASH_EXPAND_BUCKETS(hh, map->first->hh.tbl, unused);
	return entry + 1;
}

void *map_get_key(struct map *map, const void *key, size_t key_bytes, size_t size)
{
	return map_find_key(map, key, key_bytes) ?:
	       add(map, key, key_bytes, size, size + key_bytes);
}

void *map_find(const struct map *map, uint64_t key)
{
	return find(map, &key, sizeof(key));
}

void *map_get(struct map *map, uint64_t key, size_t size)
{
	return map_find(map, key) ?: add(map, &key, sizeof(key), 0, size);
}

const void *map_key(const void *member)
{
	return entry_of(member)->hh.key;
}

void *map_first(const struct map *map)
{
	return member_of(map->first);
}

void *map_next(const void *member)
{
	return member ? member_of(entry_of(member)->hh.next) : NULL;
}

size_t map_count(const struct map *map)
{
	return HASH_COUNT(map->first);
}

static int compare_entries(struct map_entry *left, struct map_entry *right)
{
	return compare_u64(left + 1, right + 1);
}

void map_sort(struct map *map)
{
	HASH_SORT(map->first, compare_entries);
}

void map_remove(struct map *map, void *member)
{
	struct map_entry *entry = entry_of(member);

	HASH_DEL(map->first, entry);
	free(entry);
}

void map_free(struct map *map)
{
	struct map_entry *entry = map->first, *next;

	HASH_CLEAR(hh, map->first);
	for (; entry; entry = next) {
		next = entry->hh.next;
		free(entry);
	}
}
