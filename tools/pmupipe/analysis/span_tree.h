/* SPDX-License-Identifier: MIT */
/* Spans and layers added up: by their path of names, and by name alone. */
#ifndef ANALYSIS_SPAN_TREE_H
#define ANALYSIS_SPAN_TREE_H

#include <stdbool.h>

#include "histogram.h"

/* Past either limit, spans are added up under the name below. */
#define MAX_SPAN_PATHS		(1U << 20)
#define MAX_SPAN_DEPTH		1000
#define OVERFLOW_SPAN_NAME	"(too many or too deep)"
#define UNATTRIBUTED_SPAN_NAME	"(unattributed)"

enum span_kind { SPAN_PLAIN, SPAN_INFERENCE, SPAN_LAYER, SPAN_UNATTRIBUTED };

struct span_total {
	struct histogram times;	/* its count is the span's */
	uint64_t time_ns;
	uint64_t nested_ns;	/* the part of it in other spans */
	uint64_t unfinished;
};

struct span_node {
	struct span_node *parent;	/* the root's is NULL */
	enum span_kind kind;
	char *name;
	char *backend;			/* the first one seen, or NULL */
	unsigned int depth;		/* the root's is 0 */
	struct span_node *first_child, *last_child, *next_sibling;
	struct span_total total;
};

/* Starts as all zero. */
struct span_tree {
	struct span_node root;
	void *by_path;
	size_t nr_nodes;
	void *network_shapes;		/* numbers the networks of all timelines */
	unsigned int nr_network_shapes;
};

/* Parents come before their children, and siblings in the order of their first run. */
#define for_each_span_node(node, tree) \
	for (struct span_node *node = (tree)->root.first_child; node; node = span_node_next(node))

struct span_node *span_node_next(const struct span_node *node);
/* Adds it if it is new. @name is valid UTF-8. */
struct span_node *span_tree_child(struct span_tree *tree, struct span_node *parent,
				  enum span_kind kind, const char *name);
/* Fills the empty @flat with a child of its root for each name, the longest first. */
void span_tree_flatten(const struct span_tree *tree, struct span_tree *flat);
void span_tree_free(struct span_tree *tree);

const char *span_kind_name(enum span_kind kind);
uint64_t span_self_ns(const struct span_total *total);

#endif
