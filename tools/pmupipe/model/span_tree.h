/* SPDX-License-Identifier: MIT */
/* Spans and layers added up: by their path of names, and by name alone. */
#ifndef MODEL_SPAN_TREE_H
#define MODEL_SPAN_TREE_H

#include "histogram.h"
#include "read/reader.h"
#include "scaled_count.h"
#include "span_values.h"
#include "util/map.h"

/* Whose counts: the span's threads' or its whole process's, with or without nested spans. */
enum span_view { SPAN_TOTAL, SPAN_SELF, SPAN_PROCESS, SPAN_PROCESS_SELF, NR_SPAN_VIEWS };

struct span_event {
	uint64_t total;
	uint64_t self;
	uint64_t parts;		/* of the span's, in which it was counted */
	uint64_t unknown_selves;	/* of those, the ones that @self lacks */
	/* Of the whole process meanwhile, interpolated. */
	double process;
	double process_self;
	uint64_t process_runs;	/* for which that is known */
};

struct span_total {
	struct histogram times;	/* its count is the span's */
	uint64_t time_ns;
	uint64_t self_ns;
	uint64_t adopted_ns;	/* the self time of the workers' shares */
	uint64_t parts;		/* its runs, and the shares of threads that adopted it */
	uint64_t adoptions;
	uint64_t short_runs;	/* too short for the sampling period */
	uint64_t unfinished;
	uint64_t outermost_runs;	/* in a flat tree: those that @time_ns is of */
	uint64_t longest_start_ns;	/* these two are of its longest run */
	uint64_t longest_thread;
	struct span_values values;
};

struct span_node {
	struct span_node *parent;	/* the root's is NULL */
	struct span_node *first_child, *last_child, *next_sibling;
	const char *name;
	const char *backend;		/* these three may be NULL */
	const char *type;
	const char *shape;
	enum span_kind kind;
	unsigned int depth;		/* the root's is 0 */
	uint32_t place;			/* in its tree */
	bool wanted;			/* for span_tree_prune() */
	bool is_borrowed;		/* a flat one that has the very totals of its one path */
	struct span_total total;
	struct span_event *events;
	struct mux_pool *pools[NR_SPAN_VIEWS];	/* by event and pool; NULL without multiplexing */
};

struct span_run {
	struct span *span;
	struct span_node *node;
	const double *estimates;	/* of its whole process: NaN or NULL if unknown */
	/* In a multiplexed capture, by event and pool: the first three views. Or else NULL. */
	const struct mux_pool *pools[NR_SPAN_VIEWS];
	bool is_short;			/* for the sampling period */
};

struct span_tree {
	const struct capture_event *events;	/* all of the description's */
	size_t nr_events;
	size_t nr_pools;		/* of each event */
	struct span_node root;
	struct span_node **nodes;	/* by the index of their path, unless it is flat */
	size_t nr_nodes;
	struct map overflow_threads;
};

/* Parents come before their children, and siblings in the order in which they appeared. */
#define for_each_span_node(node, tree)					\
	for (struct span_node *(node) = (tree)->root.first_child; node;	\
	     node = span_node_next(node))

/* With a node for each path. It must not move. */
void span_tree_init(struct span_tree *tree, const struct reader *reader);
void span_tree_free(struct span_tree *tree);
/* Each run comes twice: at its start, and at its end. */
void span_tree_begin(struct span_tree *tree, const struct span *span);
void span_tree_add(struct span_tree *tree, const struct span_run *run);
/* Gives @flat a child of its root for each name, the longest first. Free it before @tree. */
void span_tree_flatten(const struct span_tree *tree, struct span_tree *flat);

/* A child of the root that is not linked yet, for the next two. */
struct span_node *span_tree_add_group(struct span_tree *groups, struct span_node like);
/* Adds what @from did itself, so that in the group the self figures are also the totals. */
void span_node_merge_self(const struct span_tree *tree, struct span_node *group,
			  const struct span_node *from);
/* Links the groups, the longest first. */
void span_tree_rank(struct span_tree *groups);

/* Unlinks each node that is not wanted and holds none that is. Returns how many. */
size_t span_tree_prune(struct span_tree *tree);

struct span_node *span_node_next(const struct span_node *node);
/* Whether a span of its name is around it. One that never ended has no totals to hold it. */
bool span_node_is_recursive(const struct span_node *node);
const char *span_kind_name(enum span_kind kind);
/* That of its path, unless it is "adoption" or "unfinished". */
const char *span_run_kind_name(const struct span *span);

/* What can honestly be said of a span. Its shares are of its runs, and within those of the time. */
struct scaled_count span_count(const struct span_tree *tree, const struct span_node *node,
			       size_t event, enum span_view view);
/* The same of one run, for the first three views. */
struct scaled_count span_run_count(const struct span_tree *tree, const struct span_run *run,
				   size_t event, enum span_view view);

/* A span counts for itself. A timeline has only times, so a layer gets its process's counts. */
static inline enum span_view own_view(const struct span_node *node, size_t event)
{
	return span_kind_is_estimated(node->kind) && !node->events[event].parts ? SPAN_PROCESS :
										  SPAN_TOTAL;
}

static inline enum span_view self_view(enum span_view view)
{
	return view == SPAN_PROCESS ? SPAN_PROCESS_SELF : SPAN_SELF;
}

static inline struct scaled_count own_count(const struct span_tree *tree,
					    const struct span_node *node, size_t event)
{
	return span_count(tree, node, event, own_view(node, event));
}

static inline bool span_is_of_operators(const struct span_node *node)
{
	return node->type || node->kind == SPAN_OPERATOR || node->kind == SPAN_BARRIER;
}

static inline bool span_is_too_short(const struct span_node *node)
{
	return 2 * node->total.short_runs > node->total.times.count;
}

#endif
