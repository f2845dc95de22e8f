// SPDX-License-Identifier: MIT
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "interpolation.h"
#include "interval_union.h"
#include "read/suspects.h"
#include "span_tree.h"
#include "util/tree.h"

struct overflow_thread {
	uint64_t thread;
	struct interval_union runs;
};

static void add_event(struct span_tree *tree, struct capture_event event)
{
	event.name = checked(strdup(event.name));
	*append(tree->events, tree->nr_events) = event;
}

void span_tree_init(struct span_tree *tree, const struct description *description)
{
	struct pmupipe_event_list parsed;
	struct pmupipe_error error;
	const char *name;
	size_t next = 0;

	*tree = (struct span_tree) { .nr_pools = pools_per_event(description) };
	for (size_t i = 0; i < description->nr_events; i++)
		add_event(tree, description->events[i]);
	while ((name = description_next_note(description, SPAN_EVENT_NOTE, &next)))
		if (tree->nr_events < PMUPIPE_MAX_EVENTS && *name &&
		    !pmupipe_event_list_parse(&parsed, name, &error))
			add_event(tree, (struct capture_event) {
				parsed.events->name, 0, parsed.events->code, parsed.events->flags,
			});
	tree->overheads = zeroed(tree->nr_events, sizeof(*tree->overheads));
}

int span_tree_event(const struct span_tree *tree, const char *name)
{
	for (size_t i = 0; i < tree->nr_events; i++)
		if (!strcmp(tree->events[i].name, name))
			return event_is_silent(&tree->events[i], ALL_TYPES) ? NO_EVENT : (int)i;
	return NO_EVENT;
}

void span_tree_drop_silent(struct span_tree *tree, size_t first_event)
{
	for (size_t i = first_event; i < tree->nr_events; i++) {
		bool is_heard = capture_event_is_checked(&tree->events[i]);

		for_each_span_node(node, tree)
			is_heard |= !!node->counts[i].total;
		if (is_heard)
			continue;
		for_each_span_node(node, tree)
			node->counts[i] = (struct span_count) {};
	}
}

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
	/* Wherever the library has put its overflow, there is one row for it. */
	struct span_node key = {
		strcmp(name, OVERFLOW_SPAN_NAME) ? parent : &tree->root, kind, (char *)name,
	}, *node;
	struct span_node **found = tfind(&key, &tree->by_path, compare_paths);

	if (!found && (tree->nr_nodes >= MAX_SPAN_NODES || parent->kind == SPAN_UNATTRIBUTED ||
		       parent->depth >= PMUPIPE_MAX_SPAN_DEPTH)) {
		key = (struct span_node) { &tree->root, SPAN_UNATTRIBUTED, OVERFLOW_SPAN_NAME };
		found = tfind(&key, &tree->by_path, compare_paths);
	}
	if (found)
		return *found;

	node = zeroed(1, sizeof(*node));
	*node = key;
	node->name = checked(strdup(key.name));
	node->is_overflow = !strcmp(key.name, OVERFLOW_SPAN_NAME);
	node->depth = key.parent->depth + 1;
	node->counts = zeroed(tree->nr_events, sizeof(*node->counts));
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

bool span_node_contains(const struct span_node *outer, const struct span_node *inner)
{
	while (inner->depth > outer->depth)
		inner = inner->parent;
	return inner == outer;
}

struct figure span_tree_figure(const struct span_tree *tree, uint64_t raw,
			       const struct turn_pool *pools, size_t event)
{
	return pools ? figure_of_pools(raw, pools + event * tree->nr_pools, tree->nr_pools) :
		       figure_of_pools(raw, NULL, 0);
}

/* Adds those of one event, if there are any. */
static void add_pools(const struct span_tree *tree, struct turn_pool **pools,
		      const struct turn_pool *more, size_t event, double factor)
{
	if (!more)
		return;
	*pools = *pools ?: zeroed(tree->nr_events * tree->nr_pools, sizeof(**pools));
	for (size_t i = event * tree->nr_pools; i < (event + 1) * tree->nr_pools; i++)
		turn_pool_add(&(*pools)[i], &more[i], factor);
}

static void add_shares(const struct span_tree *tree, struct span_node *node,
		       const struct span_run *run)
{
	node->total.parts++;
	for (size_t i = 0; run->shares && i < tree->nr_events; i++) {
		node->counts[i].parts += run->shares[i].counted;
		node->counts[i].total += run->shares[i].total;
		if (!run->shares[i].counted)
			continue;
		add_pools(tree, &node->pools[SPAN_TOTAL], run->pools[SPAN_TOTAL], i, 1);
		if (node != run->node)
			continue;
		node->counts[i].unknown_selves += run->shares[i].self_unknown;
		if (run->shares[i].self_unknown)
			continue;
		node->counts[i].self += run->shares[i].self;
		add_pools(tree, &node->pools[SPAN_SELF], run->pools[SPAN_SELF], i, 1);
	}
}

static void add_estimates(const struct span_tree *tree, struct span_node *node,
			  const struct span_run *run)
{
	const struct turn_pool *pools = run->pools[SPAN_PROCESS];

	node->total.short_runs += run->is_short;
	for (size_t i = 0; run->estimates && i < tree->nr_events; i++) {
		if (isnan(run->estimates[i]))
			continue;
		node->counts[i].process_runs++;
		node->counts[i].process += run->estimates[i];
		node->counts[i].process_self += run->estimates[i];
		add_pools(tree, &node->pools[SPAN_PROCESS], pools, i, 1);
		add_pools(tree, &node->pools[SPAN_PROCESS_SELF], pools, i, 1);
		if (node->depth > 1 && !run->detached) {
			node->parent->counts[i].process_self -= run->estimates[i];
			add_pools(tree, &node->parent->pools[SPAN_PROCESS_SELF], pools, i, -1);
		}
	}
}

/* Nothing says which of its runs nest in which but their times, and counts have no such clue. */
static void add_overflow(struct span_node *node, const struct span_run *run)
{
	struct overflow_thread *thread = tree_get(&node->overflow_by_thread, run->thread,
						  sizeof(*thread));

	histogram_add(&node->total.times, run->end_ns - run->start_ns);
	node->total.time_ns += interval_union_add(&thread->runs, run->start_ns, run->end_ns);
	node->total.self_ns = node->total.time_ns;
	node->total.parts++;
}

void span_tree_add(struct span_tree *tree, const struct span_run *run)
{
	uint64_t time_ns = run->end_ns - run->start_ns;
	struct span_node *node = run->node;

	if (run->unfinished) {
		node->total.unfinished++;
		return;
	}
	if (node->is_overflow) {
		if (!run->adopted)
			add_overflow(node, run);
		return;
	}
	if (!run->adopted) {
		if (time_ns > node->total.times.max) {
			node->total.longest_start_ns = run->start_ns;
			node->total.longest_thread = run->thread;
		}
		histogram_add(&node->total.times, time_ns);
		node->total.time_ns += time_ns;
		/* Layers that run side by side can add up to more than their inference. */
		node->total.self_ns += time_ns - MIN(run->nested_ns, time_ns);
		add_shares(tree, node, run);
		add_estimates(tree, node, run);
		return;
	}

	/* Totals include nested spans. Those that were open on the worker have it already. */
	node->total.adoptions++;
	for (; node->parent && !(run->enclosing && span_node_contains(node, run->enclosing));
	     node = node->parent)
		add_shares(tree, node, run);
}

bool span_node_is_recursive(const struct span_node *node)
{
	for (const struct span_node *outer = node->parent; outer->parent; outer = outer->parent)
		if (!compare_names(outer, node) &&
		    (outer->total.times.count || !outer->total.unfinished))
			return true;
	return false;
}

static void merge(const struct span_tree *tree, struct span_node *into,
		  const struct span_node *from)
{
	/* An inner run is already in the outer one's totals. */
	bool is_outermost = !span_node_is_recursive(from);

	histogram_merge(&into->total.times, &from->total.times);
	into->total.time_ns += is_outermost ? from->total.time_ns : 0;
	into->total.outermost_runs += is_outermost ? from->total.times.count : 0;
	into->total.self_ns += from->total.self_ns;
	into->total.parts += from->total.parts;
	into->total.adoptions += from->total.adoptions;
	into->total.short_runs += from->total.short_runs;
	into->total.unfinished += from->total.unfinished;
	for (size_t i = 0; i < tree->nr_events; i++) {
		into->counts[i].total += is_outermost ? from->counts[i].total : 0;
		into->counts[i].self += from->counts[i].self;
		into->counts[i].parts += from->counts[i].parts;
		into->counts[i].unknown_selves += from->counts[i].unknown_selves;
		into->counts[i].process += is_outermost ? from->counts[i].process : 0;
		into->counts[i].process_self += from->counts[i].process_self;
		into->counts[i].process_runs += from->counts[i].process_runs;
		for (int view = 0; view < NR_SPAN_VIEWS; view++)
			if (is_outermost || view == SPAN_SELF || view == SPAN_PROCESS_SELF)
				add_pools(tree, &into->pools[view], from->pools[view], i, 1);
	}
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

/* Free the array, which ends with NULL. */
static struct span_node **sort_longest_first(const struct span_tree *tree)
{
	struct span_node **sorted = zeroed(tree->nr_nodes + 1, sizeof(struct span_node *));
	size_t nr = 0;

	for_each_span_node(node, tree)
		sorted[nr++] = node;
	qsort(sorted, nr, sizeof(struct span_node *), compare_longest_first);
	return sorted;
}

void span_tree_flatten(const struct span_tree *tree, struct span_tree *flat)
{
	struct span_node **sorted;

	for_each_span_node(node, tree)
		merge(tree, span_tree_child(flat, &flat->root, node->kind, node->name), node);

	sorted = sort_longest_first(flat);
	flat->root.last_child = NULL;
	for (size_t i = 0; sorted[i]; i++)
		link_last(sorted[i]);
	free(sorted);
}

size_t span_tree_prune(struct span_tree *tree)
{
	struct span_node **nodes = zeroed(tree->nr_nodes, sizeof(struct span_node *));
	size_t nr = 0, nr_pruned = 0;

	for_each_span_node(node, tree)
		nodes[nr++] = node;
	for (size_t i = nr; i--;) {
		nodes[i]->parent->wanted |= nodes[i]->wanted;
		nodes[i]->parent->first_child = NULL;
		nodes[i]->parent->last_child = NULL;
	}
	for (size_t i = 0; i < nr; i++) {
		if (nodes[i]->wanted)
			link_last(nodes[i]);
		nr_pruned += !nodes[i]->wanted;
	}
	free(nodes);
	return nr_pruned;
}

size_t span_tree_keep_longest(struct span_tree *tree, size_t nr_kept)
{
	struct span_node **sorted = sort_longest_first(tree);

	for (size_t i = 0; sorted[i]; i++)
		sorted[i]->wanted = i < nr_kept;
	free(sorted);
	return span_tree_prune(tree);
}

static void free_overflow_thread(void *member)
{
	free(((struct overflow_thread *)member)->runs.outermost);
	free(member);
}

static void free_node(void *member)
{
	struct span_node *node = member;

	tdestroy(node->overflow_by_thread, free_overflow_thread);
	histogram_free(&node->total.times);
	free(node->counts);
	for (int view = 0; view < NR_SPAN_VIEWS; view++)
		free(node->pools[view]);
	free(node->name);
	free(node->backend);
	free(node);
}

void span_tree_free(struct span_tree *tree)
{
	tdestroy(tree->by_path, free_node);
	tdestroy(tree->network_shapes, free);
	for (size_t i = 0; i < tree->nr_events; i++)
		free(tree->events[i].name);
	free(tree->events);
	free(tree->overheads);
}

const char *span_kind_name(enum span_kind kind)
{
	static const char *const names[] = { "span", "inference", "layer", "unattributed" };

	return names[kind];
}

const char *span_run_kind_name(const struct span_run *run)
{
	if (run->unfinished)
		return "unfinished";
	return run->adopted ? "adoption" : span_kind_name(run->node->kind);
}
