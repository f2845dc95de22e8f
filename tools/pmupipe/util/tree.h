/* SPDX-License-Identifier: MIT */
/* tsearch() over structs whose first member is a uint64_t key. An empty tree is NULL. */
#ifndef UTIL_TREE_H
#define UTIL_TREE_H

#include <search.h>
#include <stdint.h>

#include "memory.h"

static inline int compare_keys(const void *a, const void *b)
{
	uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;

	return (left > right) - (left < right);
}

static inline void *tree_find(void *tree, uint64_t key)
{
	void **slot = tfind(&key, &tree, compare_keys);

	return slot ? *slot : NULL;
}

/* Adds a zeroed struct of @size if there is none. */
__attribute__((returns_nonnull))
static inline void *tree_get(void **tree, uint64_t key, size_t size)
{
	void **slot = checked(tsearch(&key, tree, compare_keys));

	if (*slot == &key) {
		*slot = zeroed(1, size);
		*(uint64_t *)*slot = key;
	}
	return *slot;
}

struct tree_visit {
	void (*function)(void *member, void *context);
	void *context;
};

static inline void tree_visit_node(const void *node, VISIT which, void *closure)
{
	const struct tree_visit *visit = closure;

	if (which == postorder || which == leaf)
		visit->function(*(void *const *)node, visit->context);
}

/* In order. */
static inline void tree_for_each(void *tree, void (*function)(void *member, void *context),
				 void *context)
{
	twalk_r(tree, tree_visit_node, &(struct tree_visit) { function, context });
}

static inline void tree_remove(void **tree, void *member)
{
	tdelete(member, tree, compare_keys);
}

#endif
