// SPDX-License-Identifier: MIT
#include <math.h>
#include <sys/param.h>

#include "span_rings.h"
#include "util/text.h"
#include "util/tree.h"

/* A run's children come before it, and wait here to be taken out of its own share. */
struct ring_path {
	uint64_t id;
	struct ring_path *parent;
	struct span_node *node;
	uint64_t nested_ns;
	struct turn_pool *nested_pools;	/* by event and pool, or NULL */
	uint64_t nested[];	/* by the tree's events */
};

struct span_ring {
	uint64_t number;
	uint32_t tid;
	bool in_turns;		/* its counts are those of a multiplexed sampler */
	void *paths;
	int *columns;		/* the thread's events among the tree's, or NO_EVENT */
	unsigned int nr_events;
};

void span_rings_begin(struct span_rings *rings, struct pmupipe_reader *body)
{
	rings->current = tree_get(&rings->by_number, pmupipe_get_u32(body),
				  sizeof(*rings->current));
	pmupipe_get_u32(body);
	rings->drops = pmupipe_get_u64(body);
	rings->shares = rings->shares ?: zeroed(rings->spans->nr_events, sizeof(*rings->shares));
}

static void free_path(void *member)
{
	struct ring_path *path = member;

	free(path->nested_pools);
	free(path);
}

static void forget_thread(struct span_ring *ring)
{
	tdestroy(ring->paths, free_path);
	free(ring->columns);
	*ring = (struct span_ring) { ring->number };
}

static bool add_thread(struct span_rings *rings, struct pmupipe_reader *body)
{
	struct span_ring *ring = rings->current;
	struct span_tree *spans = rings->spans;
	struct pmupipe_span_thread thread;

	forget_thread(ring);
	if (!pmupipe_get_span_thread(body, &thread))
		return false;
	ring->tid = thread.tid;
	ring->in_turns = rings->series->multiplexed && thread.way == PMUPIPE_WAY_MODULE;
	ring->nr_events = thread.nr_events;
	ring->columns = zeroed(thread.nr_events, sizeof(*ring->columns));
	for (uint32_t i = 0; i < thread.nr_events; i++)
		ring->columns[i] = span_tree_event(spans, thread.events[i]);
	if (thread.nr_events && thread.way < NR_SPAN_WAYS && thread.obstacle < NR_SPAN_OBSTACLES)
		spans->threads[thread.way][thread.obstacle]++;
	return true;
}

static bool add_path(struct span_tree *spans, struct span_ring *ring, struct pmupipe_reader *body)
{
	struct pmupipe_span_path record;
	struct ring_path *path, *parent;
	char *name;

	if (!pmupipe_get_span_path(body, &record))
		return false;
	parent = tree_find(ring->paths, record.parent);
	if (record.parent && !parent)
		return true;

	path = tree_get(&ring->paths, record.id,
			sizeof(*path) + spans->nr_events * sizeof(*path->nested));
	name = valid_utf8(record.name);
	path->parent = parent;
	path->node = span_tree_child(spans, parent ? parent->node : &spans->root, SPAN_PLAIN, name);
	free(name);
	if (*record.backend && !path->node->backend)
		path->node->backend = valid_utf8(record.backend);
	return true;
}

static void fill_shares(struct span_rings *rings, const struct pmupipe_span_run *record,
			struct ring_path *path, struct ring_path *enclosing)
{
	const struct span_ring *ring = rings->current;
	size_t nr_events = rings->spans->nr_events;

	memset(rings->shares, 0, nr_events * sizeof(*rings->shares));
	for (unsigned int i = 0; i < ring->nr_events; i++) {
		int column = ring->columns[i];
		uint64_t count;

		if (column == NO_EVENT || !(record->counted >> i & 1))
			continue;
		count = record->counts[i];
		rings->shares[column] = (struct span_share) {
			true, count, count - MIN(count, path->nested[column]),
		};
		if (enclosing)
			enclosing->nested[column] += count;
	}
	memset(path->nested, 0, nr_events * sizeof(*path->nested));
}

/*
 * The span has the exact count; the samples only say how it divides among core types.
 * False if they do not have the thread running at all.
 */
static bool divide_count(struct turn_pool *pools, size_t nr, uint64_t count)
{
	struct turn_pool sum = {};

	for (size_t i = 0; i < nr; i++)
		turn_pool_add(&sum, &pools[i], 1);
	for (size_t i = 0; i < nr && sum.counted_ns; i++)
		pools[i].count = sum.count ? (double)count * (pools[i].count / sum.count) :
				 (double)count * (pools[i].counted_ns / sum.counted_ns);
	return sum.counted_ns || sum.waiting_ns;
}

/* The thread's task switches say for how long each event counted. Without, a count is useless. */
static void fill_pools(struct span_rings *rings, const struct pmupipe_span_run *record,
		       struct ring_path *path, struct ring_path *enclosing)
{
	size_t nr_events = rings->spans->nr_events, nr_pools = rings->spans->nr_pools;
	size_t nr = nr_events * nr_pools;
	bool known;

	if (!rings->pools) {
		rings->interpolated = zeroed(nr_events, sizeof(*rings->interpolated));
		rings->pools = zeroed(nr, sizeof(*rings->pools));
		rings->self_pools = zeroed(nr, sizeof(*rings->pools));
	}
	if (enclosing && !enclosing->nested_pools)
		enclosing->nested_pools = zeroed(nr, sizeof(*rings->pools));
	known = process_series_between(rings->series, rings->pid, rings->current->tid,
				       record->start_ns + rings->to_raw_ns,
				       record->end_ns + rings->to_raw_ns, rings->interpolated,
				       rings->pools);

	for (size_t event = 0; event < nr_events; event++) {
		struct span_share *share = &rings->shares[event];

		if (!share->counted || !known || isnan(rings->interpolated[event]) ||
		    !divide_count(rings->pools + event * nr_pools, nr_pools, share->total)) {
			*share = (struct span_share) {};
			continue;
		}
		for (size_t i = event * nr_pools; i < (event + 1) * nr_pools; i++) {
			rings->self_pools[i] = rings->pools[i];
			if (path->nested_pools)
				turn_pool_add(&rings->self_pools[i], &path->nested_pools[i], -1);
			if (enclosing)
				turn_pool_add(&enclosing->nested_pools[i], &rings->pools[i], 1);
		}
	}
	if (path->nested_pools)
		memset(path->nested_pools, 0, nr * sizeof(*rings->pools));
}

/* False if there is nothing to add. */
static bool make_run(struct span_rings *rings, const struct pmupipe_span_run *record,
		     struct span_run *run)
{
	bool adopted = record->flags & PMUPIPE_RUN_ADOPTED;
	struct ring_path *path = tree_find(rings->current->paths, record->path), *enclosing;

	rings->orphans += !path;
	if (!path)
		return false;
	enclosing = adopted ? tree_find(rings->current->paths, record->link) : path->parent;
	/* The span's own thread took a share of the work, which it counts anyway. */
	if (adopted && enclosing && span_node_contains(path->node, enclosing->node))
		return false;

	fill_shares(rings, record, path, enclosing);
	*run = (struct span_run) {
		.node = path->node,
		.thread = rings->current->tid,
		.start_ns = record->start_ns,
		.end_ns = record->end_ns,
		.nested_ns = path->nested_ns,
		.shares = rings->shares,
		.adopted = adopted,
		.enclosing = enclosing ? enclosing->node : NULL,
	};
	if (rings->current->in_turns) {
		fill_pools(rings, record, path, enclosing);
		run->pools[SPAN_TOTAL] = rings->pools;
		run->pools[SPAN_SELF] = rings->self_pools;
	}
	path->nested_ns = 0;
	if (enclosing)
		enclosing->nested_ns += record->end_ns - record->start_ns;
	/* Its own share would include that of the missing runs. */
	return !(record->flags & PMUPIPE_RUN_CUT);
}

bool span_rings_next(struct span_rings *rings, struct pmupipe_reader *body, struct span_run *run)
{
	struct pmupipe_span_run record;
	struct pmupipe_packet packet;
	bool sound = true;

	while (sound && pmupipe_get_packet(body, &packet)) {
		if (packet.type == PMUPIPE_PKT_SPAN_THREAD) {
			sound = add_thread(rings, &packet.body);
		} else if (packet.type == PMUPIPE_PKT_SPAN_PATH) {
			sound = add_path(rings->spans, rings->current, &packet.body);
		} else if (packet.type == PMUPIPE_PKT_SPAN_RUN) {
			sound = pmupipe_get_span_run(&packet.body, &record);
			if (sound && make_run(rings, &record, run))
				return true;
		}
	}
	body->failed |= !sound || pmupipe_left(body);
	return false;
}

static void free_ring(void *ring)
{
	forget_thread(ring);
	free(ring);
}

void span_rings_free(struct span_rings *rings)
{
	tdestroy(rings->by_number, free_ring);
	free(rings->shares);
	free(rings->interpolated);
	free(rings->pools);
	free(rings->self_pools);
}
