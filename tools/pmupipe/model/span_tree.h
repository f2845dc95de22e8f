/* SPDX-License-Identifier: MIT */
/* Spans and layers added up: by their path of names, and by name alone. */
#ifndef MODEL_SPAN_TREE_H
#define MODEL_SPAN_TREE_H

#include "histogram.h"
#include "read/description.h"
#include "scaled_count.h"
#include "util/span_ways.h"

/* Past this, or PMUPIPE_MAX_SPAN_DEPTH, spans are added up under the first name. */
#define MAX_SPAN_NODES		(1U << 20)
#define OVERFLOW_SPAN_NAME	"(too many or too deep)"
#define UNATTRIBUTED_SPAN_NAME	"(unattributed)"

enum span_kind { SPAN_PLAIN, SPAN_INFERENCE, SPAN_LAYER, SPAN_UNATTRIBUTED };

/* Whose counts: the span's threads' or its whole process's, with or without nested spans. */
enum span_view { SPAN_TOTAL, SPAN_SELF, SPAN_PROCESS, SPAN_PROCESS_SELF, NR_SPAN_VIEWS };

struct span_count {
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
	uint64_t parts;		/* its runs, and the shares of threads that adopted it */
	uint64_t adoptions;
	uint64_t short_runs;	/* too short for the sampling period */
	uint64_t unfinished;
	uint64_t outermost_runs;	/* in a flat tree: those that @time_ns is of */
	uint64_t longest_start_ns;	/* these two are of its longest run */
	uint64_t longest_thread;
};

struct span_node {
	struct span_node *parent;	/* the root's is NULL */
	enum span_kind kind;
	char *name;
	char *backend;			/* the first one seen, or NULL */
	unsigned int depth;		/* the root's is 0 */
	struct span_node *first_child, *last_child, *next_sibling;
	bool wanted;			/* for span_tree_prune() */
	bool is_overflow;
	void *overflow_by_thread;	/* its runs nest in each other */
	struct span_total total;
	struct span_count *counts;	/* by event */
	struct turn_pool *pools[NR_SPAN_VIEWS];	/* by event and pool; NULL without turns */
};

/* What one run counted of one event. */
struct span_share {
	bool counted;
	uint64_t total;
	uint64_t self;
	bool self_unknown;	/* a run within it was not counted */
};

struct span_run {
	struct span_node *node;
	uint64_t thread;
	uint64_t start_ns;
	uint64_t end_ns;
	uint64_t nested_ns;
	const struct span_share *shares;	/* by event, or NULL */
	const double *estimates;		/* of its whole process: NaN or NULL if unknown */
	/* In a multiplexed capture, by event and pool: the first three views. Or else NULL. */
	const struct turn_pool *pools[NR_SPAN_VIEWS];
	bool is_short;				/* for the sampling period */
	/* A worker's share, which brings counts but no time, and what that worker had open. */
	bool adopted;
	const struct span_node *enclosing;
	bool unfinished;	/* @end_ns is when it was last known to be open */
	bool detached;		/* it need not nest with its thread's other runs */
	bool on_timeline;	/* rather than in a ring */
	uint64_t link;		/* from a ring: the GUID of what it is an execution of, or 0 */
};

struct span_tree {
	/* The sampled events come first. */
	struct capture_event *events;
	size_t nr_events;
	size_t nr_pools;		/* of each event */
	struct span_node root;
	void *by_path;
	size_t nr_nodes;
	void *network_shapes;		/* numbers the networks of all timelines */
	unsigned int nr_network_shapes;
	uint64_t *overheads;		/* by event: what is known to be the library's */
	uint64_t threads[NR_SPAN_WAYS][NR_SPAN_OBSTACLES];
};

/* Parents come before their children, and siblings in the order in which they appeared. */
#define for_each_span_node(node, tree)					\
	for (struct span_node *(node) = (tree)->root.first_child; node;	\
	     node = span_node_next(node))

void span_tree_init(struct span_tree *tree, const struct description *description);
void span_tree_free(struct span_tree *tree);
/* The index of an event, or NO_EVENT, which a silent one is too. */
int span_tree_event(const struct span_tree *tree, const char *name);
/* For the events from that one on, of which no sample can tell. */
void span_tree_drop_silent(struct span_tree *tree, size_t first_event);
/* Adds it if it is new. @name is valid UTF-8. */
struct span_node *span_tree_child(struct span_tree *tree, struct span_node *parent,
				  enum span_kind kind, const char *name);
void span_tree_add(struct span_tree *tree, const struct span_run *run);
/* Fills the empty @flat with a child of its root for each name, the longest first. */
void span_tree_flatten(const struct span_tree *tree, struct span_tree *flat);

/* Unlinks each node that is not wanted and holds none that is. Returns how many. */
size_t span_tree_prune(struct span_tree *tree);
/* The same, where the longest are the wanted ones. */
size_t span_tree_keep_longest(struct span_tree *tree, size_t nr_kept);
/* A count of an event, scaled by that event's among @pools unless those are NULL. */
struct figure span_tree_figure(const struct span_tree *tree, uint64_t raw,
			       const struct turn_pool *pools, size_t event);

struct span_node *span_node_next(const struct span_node *node);
/* True of @outer itself, too. */
bool span_node_contains(const struct span_node *outer, const struct span_node *inner);
/* Whether a span of its name is around it. One that never ended has no totals to hold it. */
bool span_node_is_recursive(const struct span_node *node);
const char *span_kind_name(enum span_kind kind);
/* That of its node, unless it is "adoption" or "unfinished". */
const char *span_run_kind_name(const struct span_run *run);

#endif
