// SPDX-License-Identifier: MIT
/* Follows the rings in which one client's threads left their spans. */
#include <pmupipe/operators.h>

#include "clients.h"
#include "codec/spans.h"
#include "util/text.h"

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
	const struct span_path *path;
	struct stacked_span *stacked;
	size_t name_bytes;
	uint64_t nested_ns;
	struct nested_count nested[];	/* by the capture's events */
};

/* A span that has left its thread's stack may end in a ring that does not know its path. */
struct client_path {
	uint64_t id;
	const struct span_path *path;
};

struct thread_event {
	int column;		/* among the capture's, or NO_EVENT */
	struct pmupipe_span_overhead overhead;
	struct pmupipe_call_costs calls;
};

struct span_ring {
	uint64_t number;
	struct client_decoder *decoder;
	struct reader *reader;
	uint32_t tid;
	unsigned int flags;	/* of its spans */
	struct map paths;
	struct thread_event *events;
	unsigned int nr_events;
	struct span_count counts[];	/* of the latest run */
};

static int column_of(const struct description *description, const char *name)
{
	for (size_t i = 0; i < description->nr_all_events; i++)
		if (!strcmp(description->events[i].name, name))
			return (int)i;
	return NO_EVENT;
}

static bool add_thread(struct span_ring *ring, struct pmupipe_reader *body)
{
	struct pmupipe_span_thread thread;

	map_free(&ring->paths);
	if (!pmupipe_get_span_thread(body, &thread))
		return false;
	ring->tid = thread.tid;
	ring->flags = thread.way == PMUPIPE_WAY_MODULE ? SPAN_FROM_SAMPLER : 0;
	ring->nr_events = thread.nr_events;
	free(ring->events);
	ring->events = zeroed(thread.nr_events, sizeof(*ring->events));
	for (uint32_t i = 0; i < thread.nr_events; i++)
		ring->events[i].column = column_of(&ring->reader->description, thread.events[i]);
	if (thread.nr_events && thread.way < NR_SPAN_WAYS && span_way_name(thread.way) &&
	    thread.obstacle < NR_SPAN_OBSTACLES)
		ring->reader->span_threads[thread.way][thread.obstacle]++;
	return true;
}

static bool add_overhead(struct span_ring *ring, struct pmupipe_reader *body)
{
	struct pmupipe_span_overhead overhead;

	while (pmupipe_get_overhead(body, &overhead)) {
		if (overhead.event >= ring->nr_events ||
		    ring->events[overhead.event].column == NO_EVENT)
			continue;
		ring->events[overhead.event].overhead = overhead;
		ring->reader->span_overheads[ring->events[overhead.event].column] += overhead.once;
	}
	return !body->failed;
}

static bool add_call_costs(struct span_ring *ring, struct pmupipe_reader *body)
{
	struct pmupipe_call_costs costs;

	while (pmupipe_get_call_costs(body, &costs))
		if (costs.event < ring->nr_events)
			ring->events[costs.event].calls = costs;
	return !body->failed;
}

static struct span_path *find_path(struct span_ring *ring, const struct ring_path *parent,
				   const struct pmupipe_span_path *record)
{
	static const enum span_kind kinds[] = {
		[PMUPIPE_NODE_OPERATOR] = SPAN_OPERATOR, [PMUPIPE_NODE_BARRIER] = SPAN_BARRIER,
		[PMUPIPE_NODE_LAYER] = SPAN_LAYER, [PMUPIPE_NODE_INFERENCE] = SPAN_INFERENCE,
	};
	char *texts[3] = {
		valid_utf8(record->name), valid_utf8(record->type), valid_utf8(record->shape),
	};
	struct span_path *path = span_path_get_like(ring->decoder->clients, &(struct span_path) {
		parent ? parent->path : NULL, texts[0], texts[1], texts[2],
		.kind = record->kind < ARRAY_SIZE(kinds) ? kinds[record->kind] : SPAN_PLAIN,
	});

	free_each(texts);
	return path;
}

static bool add_path(struct span_ring *ring, struct pmupipe_reader *body)
{
	size_t nested_bytes = ring->reader->description.nr_all_events * sizeof(struct nested_count);
	struct pmupipe_span_path record;
	struct ring_path *own, *parent;
	struct client_path *shared;
	struct span_path *path;

	if (!pmupipe_get_span_path(body, &record))
		return false;
	parent = map_find(&ring->paths, record.parent);
	if (record.parent && !parent)
		return true;

	path = find_path(ring, parent, &record);
	if (*record.backend && !path->backend)
		path->backend = valid_utf8(record.backend);
	own = map_get(&ring->paths, record.id, sizeof(*own) + nested_bytes);
	own->parent = parent;
	own->path = path;
	own->name_bytes = strlen(record.name);
	own->stacked = open_spans_stacked(&ring->decoder->open, ring->number, record.id);
	shared = map_get(&ring->decoder->paths, record.id, sizeof(*shared));
	shared->path = path;
	return true;
}

/* What the library adds to a run's own count. */
static uint64_t overhead_inside(const struct thread_event *event,
				const struct pmupipe_span_run *record)
{
	unsigned int entry = PMUPIPE_RUN_ENTRY(record->flags);

	return entry < PMUPIPE_ENTRY_NEXT ? event->overhead.inside :
					    event->calls.next[entry - PMUPIPE_ENTRY_NEXT];
}

/* What a run's two edges add to the count of each span around it. */
static uint64_t overhead_around(const struct thread_event *event,
				const struct pmupipe_span_run *record, const struct ring_path *path)
{
	const struct pmupipe_span_overhead *overhead = &event->overhead;
	unsigned int entry = PMUPIPE_RUN_ENTRY(record->flags);

	if (entry >= PMUPIPE_NR_ENTRIES)
		return overhead_inside(event, record);
	return overhead->around[entry] +
	       (entry == PMUPIPE_ENTRY_TEXT ? overhead->per_name_byte * path->name_bytes : 0);
}

/* @enclosing may be NULL. */
static void charge_edges(struct span_ring *ring, const struct pmupipe_span_run *record,
			 const struct ring_path *path, struct ring_path *enclosing)
{
	for (unsigned int i = 0; i < ring->nr_events; i++) {
		uint64_t overhead = overhead_around(&ring->events[i], record, path);
		int column = ring->events[i].column;

		if (column == NO_EVENT)
			continue;
		ring->reader->span_overheads[column] += overhead;
		if (enclosing)
			enclosing->nested[column].overhead += overhead;
	}
}

/* The open span of @path is off the stack. What the library did within it, it did in @enclosing. */
static void pop(const struct span_ring *ring, struct ring_path *path, struct ring_path *enclosing)
{
	for (size_t i = 0; i < ring->reader->description.nr_all_events; i++) {
		if (enclosing)
			enclosing->nested[i].overhead += path->nested[i].overhead;
		path->nested[i] = (struct nested_count) {};
	}
	path->nested_ns = 0;
}

static void fill_counts(struct span_ring *ring, const struct pmupipe_span_run *record,
			const struct ring_path *path, struct ring_path *enclosing)
{
	const struct description *description = &ring->reader->description;

	memset(ring->counts, 0, description->nr_all_events * sizeof(*ring->counts));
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
		/* Of these, no sample can tell. */
		if ((size_t)column >= description->nr_events)
			suspects_add(ring->decoder->clients->capture, column, description->nr_cores,
				     count);
		count -= MIN(count, overhead_inside(&ring->events[i], record) + nested->overhead);
		ring->counts[column] = (struct span_count) {
			count, count - MIN(count, nested->count), true, nested->is_partial,
		};
		if (enclosing)
			enclosing->nested[column].count += count;
	}
}

static bool add_value(struct span_ring *ring, struct pmupipe_reader *body)
{
	struct pmupipe_span_value record;
	struct ring_path *path;

	if (!pmupipe_get_span_value(body, &record))
		return false;
	ring->decoder->client.orphans += !span_values_add(ring->decoder, ring->tid, &record);
	path = map_find(&ring->paths, record.path);
	for (unsigned int i = 0; path && i < ring->nr_events; i++) {
		const struct thread_event *event = &ring->events[i];

		if (event->column == NO_EVENT)
			continue;
		path->nested[event->column].overhead += event->calls.value;
		ring->reader->span_overheads[event->column] += event->calls.value;
	}
	return true;
}

static void queue_run(struct client_decoder *decoder, const struct pmupipe_span_run *record,
		      struct span *span)
{
	span_values_take(decoder, record, span);
	span_queue_add(decoder, span);
	free(span->values);
}

static void add_run(struct span_ring *ring, const struct pmupipe_span_run *record)
{
	struct ring_path *path = map_find(&ring->paths, record->path), *enclosing;
	bool adopted = record->flags & PMUPIPE_RUN_ADOPTED;

	ring->decoder->client.orphans += !path;
	if (!path)
		return;
	enclosing = adopted ? map_find(&ring->paths, record->link) : path->parent;
	if (!adopted)
		stacked_span_remove(path->stacked, record->start_ns);
	charge_edges(ring, record, path, enclosing);
	/* The span's own thread took a share of the work, which it counts anyway. */
	if (adopted && enclosing && span_path_contains(path->path, enclosing->path))
		return;

	fill_counts(ring, record, path, enclosing);
	/* Its own share would include that of the missing runs. */
	if (!(record->flags & PMUPIPE_RUN_CUT))
		queue_run(ring->decoder, record, &(struct span) {
			.path = path->path,
			.enclosing = enclosing ? enclosing->path : NULL,
			.thread = ring->tid,
			.start_ns = record->start_ns,
			.end_ns = record->end_ns,
			.nested_ns = path->nested_ns,
			.link = adopted ? 0 : record->link,
			.flags = ring->flags | (adopted ? SPAN_ADOPTED : 0),
			.counts = ring->counts,
		});
	pop(ring, path, enclosing);
	if (enclosing)
		enclosing->nested_ns += record->end_ns - record->start_ns;
}

static void add_detached_run(struct client_decoder *decoder, const struct pmupipe_span_run *record)
{
	const struct client_path *path = map_find(&decoder->paths, record->path);

	if (record->flags & PMUPIPE_RUN_WAS_OPEN)
		open_spans_end_detached(&decoder->open, (struct open_span) {
			record->path, record->tid, record->start_ns,
		});
	decoder->client.orphans += !path;
	if (path && !(record->flags & PMUPIPE_RUN_CUT))
		queue_run(decoder, record, &(struct span) {
			.path = path->path,
			.thread = record->tid,
			.start_ns = record->start_ns,
			.end_ns = record->end_ns,
			.nested_ns = record->nested_ns,
			.link = record->link,
			/* Layers come after the fact, but they do nest. */
			.flags = (span_kind_is_estimated(path->path->kind) ? 0 : SPAN_DETACHED) |
				 (record->flags & PMUPIPE_RUN_ADOPTED ? SPAN_ADOPTED : 0),
		});
}

static bool add_open(struct span_ring *ring, struct pmupipe_reader *body)
{
	struct open_spans *all = &ring->decoder->open;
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
			open_spans_add_stacked(all, ring->number, open);
		return true;
	}

	left = map_find(&ring->paths, record.left_path);
	if (left)
		pop(ring, left, left->parent);
	if (!open.path)
		return true;
	/* The recorder may have found it on the stack a moment before. */
	stacked_span_remove(open_spans_stacked(all, ring->number, open.path), open.start_ns);
	if (!(record.flags & PMUPIPE_OPEN_ENDED))
		open_spans_add_detached(all, open);
	return true;
}

/* False if it is malformed. */
static bool add_packet(struct span_ring *ring, struct pmupipe_packet *packet)
{
	struct pmupipe_span_run record;

	switch (packet->type) {
	case PMUPIPE_PKT_SPAN_RUN:
		if (!pmupipe_get_span_run(&packet->body, &record))
			return false;
		if (record.flags & PMUPIPE_RUN_DETACHED)
			add_detached_run(ring->decoder, &record);
		else
			add_run(ring, &record);
		return true;
	case PMUPIPE_PKT_SPAN_THREAD:
		return add_thread(ring, &packet->body);
	case PMUPIPE_PKT_OVERHEAD:
		return add_overhead(ring, &packet->body);
	case PMUPIPE_PKT_CALL_COSTS:
		return add_call_costs(ring, &packet->body);
	case PMUPIPE_PKT_SPAN_VALUE:
		return add_value(ring, &packet->body);
	case PMUPIPE_PKT_SPAN_PATH:
		return add_path(ring, &packet->body);
	case PMUPIPE_PKT_SPAN_OPEN:
		return add_open(ring, &packet->body);
	default:
		return true;
	}
}

void span_rings_add(struct client_decoder *decoder, struct pmupipe_reader *body)
{
	struct reader *reader = decoder->clients->reader;
	size_t counts_bytes = reader->description.nr_all_events * sizeof(struct span_count);
	struct span_ring *ring = map_get(&decoder->rings, pmupipe_get_u32(body),
					 sizeof(*ring) + counts_bytes);
	struct pmupipe_packet packet;
	bool is_sound = true;
	uint64_t drops;

	ring->decoder = decoder;
	ring->reader = reader;
	decoder->client.drop_causes |= pmupipe_get_u32(body);
	drops = pmupipe_get_u64(body);
	decoder->client.dropped_spans = MAX(decoder->client.dropped_spans, drops);
	while (is_sound && pmupipe_get_packet(body, &packet))
		is_sound = add_packet(ring, &packet);
	body->failed |= !is_sound || pmupipe_left(body);
}

void span_rings_finish(struct client_decoder *decoder)
{
	open_spans_finish(&decoder->open);
	/* Like any others, the innermost first. */
	for (size_t i = decoder->open.nr_left; i--;) {
		const struct open_span *open = &decoder->open.left[i];
		const struct client_path *path = map_find(&decoder->paths, open->path);

		decoder->client.orphans += !path;
		if (path)
			span_queue_add(decoder,
				       &(struct span) {
					       .path = path->path,
					       .thread = open->tid,
					       open->start_ns,
					       open->seen_ns,
					       .flags = SPAN_UNFINISHED |
							(open->detached ? SPAN_DETACHED : 0),
				       });
	}
	map_for_each(struct span_ring, ring, &decoder->rings) {
		map_free(&ring->paths);
		free(ring->events);
	}
	map_free(&decoder->rings);
	map_free(&decoder->paths);
	span_values_free(decoder);
	free(decoder->open.left);
}
