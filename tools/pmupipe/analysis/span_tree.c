// SPDX-License-Identifier: MIT
#include <search.h>
#include <string.h>
#include <sys/param.h>

#include "span_tree.h"
#include "util/memory.h"

static int compare_names(const struct span_node *left, const struct span_node *right)
{
	return (int)left->kind - (int)right->kind ?: strcmp(left->name, right->name);
}

static int compare_paths(const void *a, const void *b)
{
	const struct span_node *left = a, *right = b;

	if (left->parent != right->parent)
		return (uintptr_t)left->parent < (uintptr_t)right->parent ? -1 : 1;
	return compare_names(left, right);
}

static void link_last(struct span_node *node)
{
	struct span_node *parent = node->parent;

	*(parent->last_child ? &parent->last_child->next_sibling : &parent->first_child) = node;
	parent->last_child = node;
	node->next_sibling = NULL;
}

struct span_node *span_tree_child(struct span_tree *tree, struct span_node *parent,
				  enum span_kind kind, const char *name)
{
	struct span_node key = { parent, kind, (char *)name }, *node;
	struct span_node **found = tfind(&key, &tree->by_path, compare_paths);

	if (!found && (tree->nr_nodes >= MAX_SPAN_PATHS || parent->depth >= MAX_SPAN_DEPTH ||
		       parent->kind == SPAN_UNATTRIBUTED)) {
		key = (struct span_node) { &tree->root, SPAN_UNATTRIBUTED, OVERFLOW_SPAN_NAME };
		found = tfind(&key, &tree->by_path, compare_paths);
	}
	if (found)
		return *found;

	node = zeroed(1, sizeof(*node));
	*node = key;
	node->name = checked(strdup(key.name));
	node->depth = key.parent->depth + 1;
	link_last(node);
	checked(tsearch(node, &tree->by_path, compare_paths));
	tree->nr_nodes++;
	return node;
}

struct span_node *span_node_next(const struct span_node *node)
{
	if (node->first_child)
		return node->first_child;
	while (node->parent && !node->next_sibling)
		node = node->parent;
	return node->next_sibling;
}

static bool is_recursive(const struct span_node *node)
{
	for (const struct span_node *outer = node->parent; outer->parent; outer = outer->parent)
		if (!compare_names(outer, node))
			return true;
	return false;
}

static void merge(struct span_node *into, const struct span_node *from)
{
	/* An inner run's time is already in the outer one's, as nested time. */
	uint64_t again_ns = is_recursive(from) ? from->total.time_ns : 0;

	histogram_merge(&into->total.times, &from->total.times);
	into->total.time_ns += from->total.time_ns - again_ns;
	into->total.nested_ns += from->total.nested_ns - again_ns;
	into->total.unfinished += from->total.unfinished;
	if (from->backend && !into->backend)
		into->backend = checked(strdup(from->backend));
}

static int compare_longest_first(const void *a, const void *b)
{
	const struct span_node *left = *(struct span_node **)a, *right = *(struct span_node **)b;

	if (left->total.time_ns != right->total.time_ns)
		return left->total.time_ns > right->total.time_ns ? -1 : 1;
	return compare_names(left, right);
}

void span_tree_flatten(const struct span_tree *tree, struct span_tree *flat)
{
	struct span_node **sorted;
	size_t nr = 0;

	for_each_span_node(node, tree)
		merge(span_tree_child(flat, &flat->root, node->kind, node->name), node);

	sorted = zeroed(flat->nr_nodes, sizeof(struct span_node *));
	for_each_span_node(node, flat)
		sorted[nr++] = node;
	qsort(sorted, nr, sizeof(struct span_node *), compare_longest_first);
	flat->root.last_child = NULL;
	for (size_t i = 0; i < nr; i++)
		link_last(sorted[i]);
	free(sorted);
}

static void free_node(void *member)
{
	struct span_node *node = member;

	histogram_free(&node->total.times);
	free(node->name);
	free(node->backend);
	free(node);
}

void span_tree_free(struct span_tree *tree)
{
	tdestroy(tree->by_path, free_node);
	tdestroy(tree->network_shapes, free);
}

const char *span_kind_name(enum span_kind kind)
{
	return (const char *[]) { "span", "inference", "layer", "unattributed" }[kind];
}

/* Layers that run side by side can add up to more than their inference. */
uint64_t span_self_ns(const struct span_total *total)
{
	return total->time_ns - MIN(total->nested_ns, total->time_ns);
}
