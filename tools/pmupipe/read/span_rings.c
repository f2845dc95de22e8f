// SPDX-License-Identifier: MIT
#include <math.h>
#include <sys/param.h>

#include "span_rings.h"
#include "util/text.h"
#include "util/tree.h"

/* What the runs that have ended within an open one came to, of one event. */
struct nested_count {
	uint64_t count;
	uint64_t overhead;	/* of the library, at any depth */
	bool is_partial;
};

/* A run's children come before it, and wait here to be taken out of its own share. */
struct ring_path {
	uint64_t id;
	struct ring_path *parent;
	struct span_node *node;
	struct stacked_span *stacked;
	size_t name_bytes;
	uint64_t nested_ns;
	struct turn_pool *nested_pools;	/* by event and pool, or NULL */
	struct nested_count nested[];	/* by the tree's events */
};

/* A span that has left its thread's stack may end in a ring that does not know its path. */
struct client_path {
	uint64_t id;
	struct span_node *node;
};

struct thread_event {
	int column;		/* among the tree's, or NO_EVENT */
	struct pmupipe_span_overhead overhead;
};

struct span_ring {
	uint64_t number;
	uint32_t tid;
	bool in_turns;		/* its counts are those of a multiplexed sampler */
	void *paths;
	struct thread_event *events;
	unsigned int nr_events;
};

void span_rings_begin(struct span_rings *rings, struct pmupipe_reader *body)
{
	uint64_t drops;

	rings->current = tree_get(&rings->by_number, pmupipe_get_u32(body),
				  sizeof(*rings->current));
	rings->drop_causes |= pmupipe_get_u32(body);
	drops = pmupipe_get_u64(body);
	rings->drops = MAX(rings->drops, drops);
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
	free(ring->events);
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
	ring->events = zeroed(thread.nr_events, sizeof(*ring->events));
	for (uint32_t i = 0; i < thread.nr_events; i++)
		ring->events[i].column = span_tree_event(spans, thread.events[i]);
	if (thread.nr_events && thread.way < NR_SPAN_WAYS && thread.obstacle < NR_SPAN_OBSTACLES)
		spans->threads[thread.way][thread.obstacle]++;
	return true;
}

static bool add_overhead(struct span_rings *rings, struct pmupipe_reader *body)
{
	struct span_ring *ring = rings->current;
	struct pmupipe_span_overhead overhead;

	while (pmupipe_get_overhead(body, &overhead)) {
		if (overhead.event >= ring->nr_events ||
		    ring->events[overhead.event].column == NO_EVENT)
			continue;
		ring->events[overhead.event].overhead = overhead;
		rings->spans->overheads[ring->events[overhead.event].column] += overhead.once;
	}
	return !body->failed;
}

static bool add_path(struct span_rings *rings, struct pmupipe_reader *body)
{
	struct span_ring *ring = rings->current;
	struct span_tree *spans = rings->spans;
	struct client_path *shared;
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
	path->name_bytes = strlen(record.name);
	path->stacked = open_spans_stacked(&rings->open, ring->number, record.id);
	shared = tree_get(&rings->paths, record.id, sizeof(*shared));
	shared->node = path->node;
	return true;
}

/* What a run's two edges add to the count of each span around it. */
static uint64_t overhead_around(const struct pmupipe_span_overhead *overhead,
				const struct pmupipe_span_run *record, const struct ring_path *path)
{
	unsigned int entry = PMUPIPE_RUN_ENTRY(record->flags);

	if (entry >= PMUPIPE_NR_ENTRIES)
		return overhead->inside;
	return overhead->around[entry] +
	       (entry == PMUPIPE_ENTRY_TEXT ? overhead->per_name_byte * path->name_bytes : 0);
}

/* @enclosing may be NULL. */
static void charge_edges(struct span_rings *rings, const struct pmupipe_span_run *record,
			 const struct ring_path *path, struct ring_path *enclosing)
{
	const struct span_ring *ring = rings->current;

	for (unsigned int i = 0; i < ring->nr_events; i++) {
		uint64_t overhead = overhead_around(&ring->events[i].overhead, record, path);
		int column = ring->events[i].column;

		if (column == NO_EVENT)
			continue;
		rings->spans->overheads[column] += overhead;
		if (enclosing)
			enclosing->nested[column].overhead += overhead;
	}
}

/* The open span of @path is off the stack. What the library did within it, it did in @enclosing. */
static void pop(const struct span_tree *spans, struct ring_path *path, struct ring_path *enclosing)
{
	for (size_t i = 0; enclosing && i < spans->nr_events; i++)
		enclosing->nested[i].overhead += path->nested[i].overhead;
	path->nested_ns = 0;
	memset(path->nested, 0, spans->nr_events * sizeof(*path->nested));
	if (path->nested_pools)
		memset(path->nested_pools, 0,
		       spans->nr_events * spans->nr_pools * sizeof(*path->nested_pools));
}

static void fill_shares(struct span_rings *rings, const struct pmupipe_span_run *record,
			const struct ring_path *path, struct ring_path *enclosing)
{
	const struct span_ring *ring = rings->current;

	memset(rings->shares, 0, rings->spans->nr_events * sizeof(*rings->shares));
	for (unsigned int i = 0; i < ring->nr_events; i++) {
		int column = ring->events[i].column;
		const struct nested_count *nested;
		uint64_t count;

		if (column == NO_EVENT)
			continue;
		if (!(record->counted >> i & 1)) {
			if (enclosing)
				enclosing->nested[column].is_partial = true;
			continue;
		}
		nested = &path->nested[column];
		count = record->counts[i];
		count -= MIN(count, ring->events[i].overhead.inside + nested->overhead);
		rings->shares[column] = (struct span_share) {
			true, count, count - MIN(count, nested->count), nested->is_partial,
		};
		if (enclosing)
			enclosing->nested[column].count += count;
	}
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
	if (!adopted)
		stacked_span_remove(path->stacked, record->start_ns);
	charge_edges(rings, record, path, enclosing);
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
		.link = adopted ? 0 : record->link,
	};
	if (rings->current->in_turns) {
		fill_pools(rings, record, path, enclosing);
		run->pools[SPAN_TOTAL] = rings->pools;
		run->pools[SPAN_SELF] = rings->self_pools;
	}
	pop(rings->spans, path, enclosing);
	if (enclosing)
		enclosing->nested_ns += record->end_ns - record->start_ns;
	/* Its own share would include that of the missing runs. */
	return !(record->flags & PMUPIPE_RUN_CUT);
}

static bool make_detached_run(struct span_rings *rings, const struct pmupipe_span_run *record,
			      struct span_run *run)
{
	const struct client_path *path = tree_find(rings->paths, record->path);

	if (record->flags & PMUPIPE_RUN_WAS_OPEN)
		open_spans_end_detached(&rings->open, (struct open_span) {
			record->path, record->tid, record->start_ns,
		});
	rings->orphans += !path;
	if (!path)
		return false;
	*run = (struct span_run) {
		.node = path->node,
		.thread = record->tid,
		.start_ns = record->start_ns,
		.end_ns = record->end_ns,
		.nested_ns = record->nested_ns,
		.adopted = record->flags & PMUPIPE_RUN_ADOPTED,
		.detached = true,
		.link = record->link,
	};
	return !(record->flags & PMUPIPE_RUN_CUT);
}

static bool add_open(struct span_rings *rings, struct pmupipe_reader *body)
{
	struct span_ring *ring = rings->current;
	struct pmupipe_span_open record;
	struct ring_path *left;
	struct open_span open;

	if (!pmupipe_get_span_open(body, &record))
		return false;
	open = (struct open_span) {
		record.path, ring->tid, record.start_ns, record.seen_ns,
		record.flags & PMUPIPE_OPEN_DETACHED,
	};
	if (!open.detached) {
		if (open.path)
			open_spans_add_stacked(&rings->open, ring->number, open);
		return true;
	}

	left = tree_find(ring->paths, record.left_path);
	if (left)
		pop(rings->spans, left, left->parent);
	if (!open.path)
		return true;
	/* The recorder may have found it on the stack a moment before. */
	stacked_span_remove(open_spans_stacked(&rings->open, ring->number, open.path),
			    open.start_ns);
	if (!(record.flags & PMUPIPE_OPEN_ENDED))
		open_spans_add_detached(&rings->open, open);
	return true;
}

bool span_rings_next(struct span_rings *rings, struct pmupipe_reader *body, struct span_run *run)
{
	struct pmupipe_span_run record;
	struct pmupipe_packet packet;
	bool sound = true;

	while (sound && pmupipe_get_packet(body, &packet)) {
		if (packet.type == PMUPIPE_PKT_SPAN_RUN) {
			sound = pmupipe_get_span_run(&packet.body, &record);
			if (sound && (record.flags & PMUPIPE_RUN_DETACHED ?
				      make_detached_run(rings, &record, run) :
				      make_run(rings, &record, run)))
				return true;
		} else if (packet.type == PMUPIPE_PKT_SPAN_THREAD) {
			sound = add_thread(rings, &packet.body);
		} else if (packet.type == PMUPIPE_PKT_OVERHEAD) {
			sound = add_overhead(rings, &packet.body);
		} else if (packet.type == PMUPIPE_PKT_SPAN_PATH) {
			sound = add_path(rings, &packet.body);
		} else if (packet.type == PMUPIPE_PKT_SPAN_OPEN) {
			sound = add_open(rings, &packet.body);
		}
	}
	body->failed |= !sound || pmupipe_left(body);
	return false;
}

void span_rings_finish(struct span_rings *rings, void (*on_unfinished)(void *, struct span_run *),
		       void *context)
{
	open_spans_finish(&rings->open);
	for (size_t i = 0; i < rings->open.nr_left; i++) {
		const struct open_span *open = &rings->open.left[i];
		const struct client_path *path = tree_find(rings->paths, open->path);

		rings->orphans += !path;
		if (path)
			on_unfinished(context, &(struct span_run) {
				path->node, open->tid, open->start_ns, open->seen_ns,
				.unfinished = true, .detached = open->detached,
			});
	}
}

static void free_ring(void *ring)
{
	forget_thread(ring);
	free(ring);
}

void span_rings_free(struct span_rings *rings)
{
	tdestroy(rings->by_number, free_ring);
	tdestroy(rings->paths, free);
	open_spans_free(&rings->open);
	free(rings->shares);
	free(rings->interpolated);
	free(rings->pools);
	free(rings->self_pools);
}
