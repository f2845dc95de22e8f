// SPDX-License-Identifier: MIT
/*
 * One table that only grows. It calls no allocator, since a span may be inside
 * one, and has no lock, since a fork may come at any moment.
 */
#include <errno.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "codec/spans.h"
#include "paths.h"

#define BUCKET_BITS	13
#define BLOCK_BYTES	(64U << 10)

struct entry {
	const struct entry *next;
	size_t key_bytes;
	/* A name, or a path. */
	char key[];
};

struct block {
	size_t used;
	char bytes[BLOCK_BYTES - sizeof(size_t)];
};

struct table {
	uint32_t nr_entries;
	const struct entry *buckets[1U << BUCKET_BITS];
};

static const char overflow_name[32] = "(too many or too deep)";

const struct pmupipe_path pmupipe_root_path = { .name = "" };
const struct pmupipe_path pmupipe_overflow_path = { &pmupipe_root_path, overflow_name, NULL, 1, 1 };

static struct table names, paths;
/* Most programs need no other, and this one goes when a plugin is unloaded. */
static struct block first_block;
static struct block *current_block = &first_block;

static void *allocate(size_t bytes)
{
	bytes = roundup(bytes, _Alignof(struct entry));
	for (;;) {
		struct block *block = __atomic_load_n(&current_block, __ATOMIC_ACQUIRE), *fresh;
		size_t at = __atomic_fetch_add(&block->used, bytes, __ATOMIC_RELAXED);
		int saved_errno = errno;

		if (at + bytes <= sizeof(block->bytes))
			return block->bytes + at;
		fresh = mmap(NULL, sizeof(*fresh), PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		errno = saved_errno;
		if (fresh == MAP_FAILED)
			return NULL;
		if (!__atomic_compare_exchange_n(&current_block, &block, fresh, false,
						 __ATOMIC_RELEASE, __ATOMIC_RELAXED))
			munmap(fresh, sizeof(*fresh));
	}
}

/* FNV-1a. */
static uint32_t hash(const uint8_t *bytes, size_t length)
{
	uint32_t sum = 2166136261U;

	while (length--)
		/* NOLINTNEXTLINE(clang-analyzer-core.*): it knows no bytes of a pointer */
		sum = (sum ^ *bytes++) * 16777619U;
	return sum ^ sum >> 16;
}

const struct pmupipe_path *pmupipe_find_ancestor(const struct pmupipe_path *path, const char *name)
{
	const struct pmupipe_path *outermost = NULL;

	for (; path; path = path->parent)
		if (path->name == name)
			outermost = path;
	return outermost;
}

/* Returns the table's copy of @key, or NULL. A new path gets its id here, after its parent did. */
static const void *find_or_add(struct table *table, const void *key, size_t key_bytes)
{
	const struct entry **bucket = &table->buckets[hash(key, key_bytes) % (1U << BUCKET_BITS)];
	const struct entry *first = __atomic_load_n(bucket, __ATOMIC_ACQUIRE);
	struct entry *added = NULL;

	do {
		struct pmupipe_path *path;
		uint32_t id;

		for (const struct entry *entry = first; entry; entry = entry->next)
			if (entry->key_bytes == key_bytes && !memcmp(entry->key, key, key_bytes))
				return entry->key;
		if (added) {
			added->next = first;
			continue;
		}

		if (__atomic_load_n(&table->nr_entries, __ATOMIC_RELAXED) >= PMUPIPE_MAX_SPAN_PATHS)
			return NULL;
		id = __atomic_add_fetch(&table->nr_entries, 1, __ATOMIC_RELAXED) +
		     pmupipe_overflow_path.id;
		if (id < PMUPIPE_MAX_SPAN_PATHS)
			added = allocate(sizeof(*added) + MAX(key_bytes + 2, sizeof(*path)));
		if (!added)
			return NULL;
		*added = (struct entry) { first, key_bytes };
		path = memcpy(added->key, key, key_bytes);
		if (table == &paths) {
			path->id = id;
			path->depth = path->parent->depth + 1;
			path->is_recursive = pmupipe_find_ancestor(path->parent, path->name);
		}
	} while (!__atomic_compare_exchange_n(bucket, &first, added, false, __ATOMIC_RELEASE,
					      __ATOMIC_ACQUIRE));
	return added->key;
}

size_t pmupipe_name_bytes(const char *text)
{
	size_t length = strnlen(text, PMUPIPE_MAX_SPAN_NAME_BYTES);

	/* Not within a character of UTF-8. */
	while (length > PMUPIPE_MAX_SPAN_NAME_BYTES - 3 && (text[length] & 0xc0) == 0x80)
		length--;
	return length;
}

const struct pmupipe_name *pmupipe_intern_bytes(const void *bytes, size_t length)
{
	/* Fresh memory is zero, which ends the copy. */
	return find_or_add(&names, bytes, length) ?: overflow_name;
}

const struct pmupipe_name *pmupipe_intern(const char *text)
{
	text = text && *text ? text : "(unnamed)";
	return pmupipe_intern_bytes(text, pmupipe_name_bytes(text));
}

const struct pmupipe_path *pmupipe_find_path(const struct pmupipe_path *parent, const char *name,
					     const char *backend)
{
	const struct pmupipe_path key = { parent, name, backend };

	if (parent == &pmupipe_overflow_path || name == overflow_name ||
	    parent->depth >= PMUPIPE_MAX_SPAN_DEPTH)
		return &pmupipe_overflow_path;
	return find_or_add(&paths, &key, offsetof(struct pmupipe_path, id)) ?:
	       &pmupipe_overflow_path;
}
