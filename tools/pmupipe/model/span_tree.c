// SPDX-License-Identifier: MIT
#include <math.h>

#include "interpolation.h"
#include "span_tree.h"

static int compare_names(const struct span_node *left, const struct span_node *right)
{
	return (int)left->kind - (int)right->kind ?: strcmp(left->name, right->name) ?:
	       strcmp(left->type ?: "", right->type ?: "");
}

static void link_last(struct span_node *node)
{
	struct span_node *parent = node->parent;

	*(parent->last_child ? &parent->last_child->next_sibling : &parent->first_child) = node;
	parent->last_child = node;
	node->next_sibling = NULL;
}

static struct span_node *add_node(struct span_tree *tree, struct span_node like)
{
	struct span_node *node = zeroed(1, sizeof(*node));

	*node = like;
	node->depth = node->parent->depth + 1;
	node->place = tree->nr_nodes;
	node->events = node->events ?: zeroed(tree->nr_events, sizeof(*node->events));
	*append(tree->nodes, tree->nr_nodes) = node;
	return node;
}

void span_tree_init(struct span_tree *tree, const struct reader *reader)
{
	const struct description *description = &reader->description;

	*tree = (struct span_tree) {
		description->events, description->nr_all_events, pools_per_event(description),
	};
	for (size_t i = 0; i < reader->nr_paths; i++) {
		const struct span_path *path = reader->paths[i];

		link_last(add_node(tree, (struct span_node) {
			path->parent ? tree->nodes[path->parent->index] : &tree->root,
			.name = path->name, path->backend, path->type, path->shape, path->kind,
		}));
	}
}

struct span_node *span_node_next(const struct span_node *node)
{
	if (node->first_child)
		return node->first_child;
	while (node->parent && !node->next_sibling)
		node = node->parent;
	return node->next_sibling;
}

static struct scaled_count scale(const struct span_tree *tree, uint64_t raw,
				 const struct mux_pool *pools, size_t event)
{
	return pools ? count_of_pools(raw, pools + event * tree->nr_pools, tree->nr_pools) :
		       count_of_pools(raw, NULL, 0);
}

struct scaled_count span_count(const struct span_tree *tree, const struct span_node *node,
			       size_t event, enum span_view view)
{
	const struct span_event *sums = &node->events[event];
	const uint64_t raw[NR_SPAN_VIEWS] = {
		sums->total, sums->self, rounded_count(sums->process),
		rounded_count(sums->process_self),
	};
	uint64_t parts = sums->parts - (view == SPAN_SELF ? sums->unknown_selves : 0);
	struct scaled_count count = scale(tree, raw[view], node->pools[view], event);
	double runs = view < SPAN_PROCESS ?
		      (double)parts / (double)(node->total.parts ?: 1) :
		      (double)sums->process_runs / (double)(node->total.times.count ?: 1);

	count.counted &= runs > 0;
	count.counted_part = runs * count_coverage(count);
	count.scaled_part = runs * count_scaled_coverage(count);
	count.whole = 1;
	return count;
}

struct scaled_count span_run_count(const struct span_tree *tree, const struct span_run *run,
				   size_t event, enum span_view view)
{
	if (view == SPAN_TOTAL && run->span->counts[event].counted)
		return scale(tree, run->span->counts[event].total, run->pools[view], event);
	if (view == SPAN_SELF && run->span->counts[event].counted)
		return scale(tree, run->span->counts[event].self, run->pools[view], event);
	if (view == SPAN_PROCESS && run->estimates && !isnan(run->estimates[event]))
		return scale(tree, rounded_count(run->estimates[event]), run->pools[view], event);
	return (struct scaled_count) {};
}

/* Adds those of one event, if there are any. */
static void add_pools(const struct span_tree *tree, struct mux_pool **pools,
		      const struct mux_pool *more, size_t event, double factor)
{
	if (!more)
		return;
	*pools = *pools ?: zeroed(tree->nr_events * tree->nr_pools, sizeof(**pools));
	for (size_t i = event * tree->nr_pools; i < (event + 1) * tree->nr_pools; i++)
		mux_pool_add(&(*pools)[i], &more[i], factor);
}

static void add_counts(const struct span_tree *tree, struct span_node *node,
		       const struct span_run *run)
{
	node->total.parts++;
	for (size_t i = 0; i < tree->nr_events; i++) {
		node->events[i].parts += run->span->counts[i].counted;
		node->events[i].total += run->span->counts[i].total;
		if (!run->span->counts[i].counted)
			continue;
		add_pools(tree, &node->pools[SPAN_TOTAL], run->pools[SPAN_TOTAL], i, 1);
		if (node != run->node)
			continue;
		node->events[i].unknown_selves += run->span->counts[i].self_unknown;
		if (run->span->counts[i].self_unknown)
			continue;
		node->events[i].self += run->span->counts[i].self;
		add_pools(tree, &node->pools[SPAN_SELF], run->pools[SPAN_SELF], i, 1);
	}
}

static void add_estimates(const struct span_tree *tree, struct span_node *node,
			  const struct span_run *run)
{
	const struct mux_pool *pools = run->pools[SPAN_PROCESS];

	node->total.short_runs += run->is_short;
	for (size_t i = 0; run->estimates && i < tree->nr_events; i++) {
		if (isnan(run->estimates[i]))
			continue;
		node->events[i].process_runs++;
		node->events[i].process += run->estimates[i];
		node->events[i].process_self += run->estimates[i];
		add_pools(tree, &node->pools[SPAN_PROCESS], pools, i, 1);
		add_pools(tree, &node->pools[SPAN_PROCESS_SELF], pools, i, 1);
		if (node->depth > 1 && !(run->span->flags & SPAN_DETACHED)) {
			node->parent->events[i].process_self -= run->estimates[i];
			add_pools(tree, &node->parent->pools[SPAN_PROCESS_SELF], pools, i, -1);
		}
	}
}

/* Nothing says which of the overflow's runs nest in which but their times. Counts have no clue. */
void span_tree_begin(struct span_tree *tree, const struct span *span)
{
	struct span_total *total = &tree->nodes[span->path->index]->total;
	const uint64_t key[] = { span->path->index, span->thread };
	uint64_t *until_ns;

	if (!span->path->is_overflow || span->flags & (SPAN_ADOPTED | SPAN_UNFINISHED))
		return;
	until_ns = map_get_key(&tree->overflow_threads, key, sizeof(key), sizeof(*until_ns));
	histogram_add(&total->times, span->end_ns - span->start_ns);
	total->time_ns += MAX(span->end_ns, *until_ns) - MAX(span->start_ns, *until_ns);
	total->self_ns = total->time_ns;
	total->parts++;
	*until_ns = MAX(*until_ns, span->end_ns);
}

void span_tree_add(struct span_tree *tree, const struct span_run *run)
{
	const struct span *span = run->span;
	uint64_t time_ns = span->end_ns - span->start_ns;
	struct span_total *total = &run->node->total;

	total->unfinished += !!(span->flags & SPAN_UNFINISHED);
	if (span->flags & SPAN_UNFINISHED || span->path->is_overflow)
		return;
	span_values_sum(&total->values, span->values, span->nr_values);
	if (!(span->flags & SPAN_ADOPTED)) {
		if (time_ns > total->times.max) {
			total->longest_start_ns = span->start_ns;
			total->longest_thread = span->thread;
		}
		histogram_add(&total->times, time_ns);
		total->time_ns += time_ns;
		/* Layers that run side by side can add up to more than their inference. */
		total->self_ns += time_ns - MIN(span->nested_ns, time_ns);
		add_counts(tree, run->node, run);
		add_estimates(tree, run->node, run);
		return;
	}

	/* Totals include nested spans. Those that were open on the worker have it already. */
	total->adoptions++;
	total->adopted_ns += time_ns - MIN(span->nested_ns, time_ns);
	for (const struct span_path *path = span->path;
	     path && !(span->enclosing && span_path_contains(path, span->enclosing));
	     path = path->parent)
		add_counts(tree, tree->nodes[path->index], run);
}

bool span_node_is_recursive(const struct span_node *node)
{
	for (const struct span_node *outer = node->parent; outer->parent; outer = outer->parent)
		if (!compare_names(outer, node) &&
		    (outer->total.times.count || !outer->total.unfinished))
			return true;
	return false;
}

/* Unless @is_outermost, its runs are in the totals already, as a part of others. */
static void merge(const struct span_tree *tree, struct span_node *into,
		  const struct span_node *from, bool is_outermost)
{
	span_values_sum(&into->total.values, from->total.values.all, from->total.values.nr);
	into->total.adopted_ns += from->total.adopted_ns;
	histogram_merge(&into->total.times, &from->total.times);
	into->total.time_ns += is_outermost ? from->total.time_ns : 0;
	into->total.outermost_runs += is_outermost ? from->total.times.count : 0;
	into->total.self_ns += from->total.self_ns;
	into->total.parts += from->total.parts;
	into->total.adoptions += from->total.adoptions;
	into->total.short_runs += from->total.short_runs;
	into->total.unfinished += from->total.unfinished;
	for (size_t i = 0; i < tree->nr_events; i++) {
		into->events[i].total += is_outermost ? from->events[i].total : 0;
		into->events[i].self += from->events[i].self;
		into->events[i].parts += from->events[i].parts;
		into->events[i].unknown_selves += from->events[i].unknown_selves;
		into->events[i].process += is_outermost ? from->events[i].process : 0;
		into->events[i].process_self += from->events[i].process_self;
		into->events[i].process_runs += from->events[i].process_runs;
		for (int view = 0; view < NR_SPAN_VIEWS; view++)
			if (is_outermost || view == SPAN_SELF || view == SPAN_PROCESS_SELF)
				add_pools(tree, &into->pools[view], from->pools[view], i, 1);
	}
	into->backend = into->backend ?: from->backend;
}

void span_node_merge_self(const struct span_tree *tree, struct span_node *group,
			  const struct span_node *from)
{
	merge(tree, group, from, false);
	group->total.time_ns = group->total.self_ns;
	group->total.outermost_runs = group->total.times.count;
	for (size_t i = 0; i < tree->nr_events; i++) {
		group->events[i].total = group->events[i].self;
		group->events[i].parts -= from->events[i].unknown_selves;
		group->events[i].unknown_selves = 0;
		group->events[i].process = group->events[i].process_self;
		add_pools(tree, &group->pools[SPAN_TOTAL], from->pools[SPAN_SELF], i, 1);
		add_pools(tree, &group->pools[SPAN_PROCESS], from->pools[SPAN_PROCESS_SELF], i, 1);
	}
}

static int compare_longest_first(const void *a, const void *b)
{
	const struct span_node *left = *(struct span_node **)a, *right = *(struct span_node **)b;

	if (left->total.time_ns != right->total.time_ns)
		return left->total.time_ns > right->total.time_ns ? -1 : 1;
	return compare_names(left, right);
}

static int compare_by_name(const void *a, const void *b)
{
	const struct span_node *left = *(struct span_node **)a, *right = *(struct span_node **)b;

	return compare_names(left, right) ?: (int)left->place - (int)right->place;
}

/* Those that are linked. Free the array, which ends with NULL. */
static struct span_node **sort_nodes(const struct span_tree *tree,
				     int (*compare)(const void *, const void *))
{
	struct span_node **sorted = zeroed(tree->nr_nodes + 1, sizeof(struct span_node *));
	size_t nr = 0;

	for_each_span_node(node, tree)
		sorted[nr++] = node;
	sort(sorted, nr, compare);
	return sorted;
}

struct span_node *span_tree_add_group(struct span_tree *groups, struct span_node like)
{
	like.parent = &groups->root;
	return add_node(groups, like);
}

void span_tree_rank(struct span_tree *groups)
{
	sort(groups->nodes, groups->nr_nodes, compare_longest_first);
	for (size_t i = 0; i < groups->nr_nodes; i++)
		link_last(groups->nodes[i]);
}

static const char *if_same(const char *one, const char *other)
{
	return one && other && !strcmp(one, other) ? one : NULL;
}

void span_tree_flatten(const struct span_tree *tree, struct span_tree *flat)
{
	struct span_node **sorted = sort_nodes(tree, compare_by_name), *node;

	*flat = (struct span_tree) { tree->events, tree->nr_events, tree->nr_pools };
	for (size_t i = 0, end; sorted[i]; i = end) {
		struct span_node like = {
			.name = sorted[i]->name, NULL, sorted[i]->type, sorted[i]->shape,
			sorted[i]->kind,
		};

		for (end = i + 1; sorted[end] && !compare_names(sorted[i], sorted[end]); end++)
			like.shape = if_same(like.shape, sorted[end]->shape);
		/* With many names, most have one path, and a copy would double the memory. */
		if (end == i + 1) {
			like = *sorted[i];
			like.total.outermost_runs = like.total.times.count;
			like.first_child = NULL;
			like.is_borrowed = true;
		}
		for (node = span_tree_add_group(flat, like); !node->is_borrowed && i < end; i++)
			merge(tree, node, sorted[i], !span_node_is_recursive(sorted[i]));
	}
	free(sorted);
	span_tree_rank(flat);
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

void span_tree_free(struct span_tree *tree)
{
	for (size_t i = 0; i < tree->nr_nodes; i++) {
		struct span_node *node = tree->nodes[i];

		if (!node->is_borrowed) {
			free(node->total.times.buckets);
			free(node->total.values.all);
			free(node->events);
			for (int view = 0; view < NR_SPAN_VIEWS; view++)
				free(node->pools[view]);
		}
		free(node);
	}
	free(tree->nodes);
	map_free(&tree->overflow_threads);
}

const char *span_kind_name(enum span_kind kind)
{
	static const char *const names[NR_SPAN_KINDS] = {
		"span", "inference", "layer", "unattributed", "operator", "barrier",
	};

	return names[kind];
}

const char *span_run_kind_name(const struct span *span)
{
	if (span->flags & SPAN_UNFINISHED)
		return "unfinished";
	return span->flags & SPAN_ADOPTED ? "adoption" : span_kind_name(span->path->kind);
}
