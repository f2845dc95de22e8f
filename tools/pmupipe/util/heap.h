/* SPDX-License-Identifier: MIT */
/* A binary heap that yields the earliest item, for merging in time order. */
#ifndef UTIL_HEAP_H
#define UTIL_HEAP_H

#include <stdbool.h>

#include "memory.h"

struct heap_key {
	uint64_t time_ns;
	uint64_t order;		/* among those of one time */
};

/* Starts as all zero. The earliest is all[0]. Free @all with free(). */
struct heap {
	struct heap_entry {
		struct heap_key key;
		void *item;
	} *all;
	size_t nr;
	size_t room;
};

static inline bool heap_key_before(struct heap_key one, struct heap_key other)
{
	/* Without a branch, which could not be predicted. */
	return ((__uint128_t)one.time_ns << 64 | one.order) <
	       ((__uint128_t)other.time_ns << 64 | other.order);
}

static inline void heap_push(struct heap *heap, struct heap_key key, void *item)
{
	size_t at = heap->nr++;

	if (at == heap->room) {
		heap->room = 2 * heap->room ?: 4;
		heap->all = checked(reallocarray(heap->all, heap->room, sizeof(*heap->all)));
	}
	for (; at && heap_key_before(key, heap->all[(at - 1) / 2].key); at = (at - 1) / 2)
		heap->all[at] = heap->all[(at - 1) / 2];
	heap->all[at] = (struct heap_entry) { key, item };
}

/* Puts @item in the place of the earliest. */
static inline void heap_replace(struct heap *heap, struct heap_key key, void *item)
{
	struct heap_entry *all = heap->all;
	size_t at = 0;

	for (size_t child; (child = 2 * at + 1) < heap->nr; at = child) {
		child += child + 1 < heap->nr &&
			 heap_key_before(all[child + 1].key, all[child].key);
		if (!heap_key_before(all[child].key, key))
			break;
		all[at] = all[child];
	}
	all[at] = (struct heap_entry) { key, item };
}

static inline void heap_pop(struct heap *heap)
{
	heap->nr--;
	heap_replace(heap, heap->all[heap->nr].key, heap->all[heap->nr].item);
}

/* The earliest item, unless it is later than @time_ns; or NULL. */
static inline void *heap_due(const struct heap *heap, uint64_t time_ns)
{
	return heap->nr && heap->all->key.time_ns <= time_ns ? heap->all->item : NULL;
}

#endif
