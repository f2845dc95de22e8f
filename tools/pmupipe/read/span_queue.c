// SPDX-License-Identifier: MIT
/* Gives each span its path, and delivers it at its start and at its end, with its parent. */
#include "clients.h"

struct span_thread {
	struct {
		struct client_decoder *decoder;
		uint64_t tid;
	} key;
	struct span_stack open;
};

/* In the sorter. Of those that start together, the one that was written last is the outermost. */
struct queued_span {
	struct heap_key key;
	struct span_thread *thread;
	const struct span_path *path;
	const struct span_path *enclosing;
	uint64_t end_ns;
	uint64_t nested_ns;
	uint64_t link;
	uint64_t parent_guid;
	unsigned int flags;
	unsigned int nr_values;		/* that follow it, each as a record of its own */
	struct span_count counts[];
};

struct queued_span_value {
	struct heap_key key;
	struct span_value value;
};

struct ordered_span {
	struct span span;
	struct heap_key end;
	uint64_t guid;

	LIST_ENTRY(ordered_span) link;
	struct span_count counts[];
};

/* The name, the type and the shape follow. */
struct path_key {
	uint32_t parent;	/* its index plus 1 */
	uint32_t kind;
};

static struct span_path *look_up(struct clients *clients, struct span_path like, bool may_add)
{
	const struct path_key head = { like.parent ? like.parent->index + 1 : 0, like.kind };
	const char **texts[] = { &like.name, &like.type, &like.shape }, *copy;
	struct reader *reader = clients->reader;
	struct buffer *key = &clients->path_key;
	struct span_path *path;

	key->used = 0;
	buffer_add(key, &head, sizeof(head));
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		buffer_add(key, *texts[i] ?: "", strlen(*texts[i] ?: "") + 1);
	if (!may_add)
		return map_find_key(&clients->paths, key->data, key->used);
	path = map_get_key(&clients->paths, key->data, key->used, sizeof(*path));
	if (path->name)
		return path;

	copy = (const char *)map_key(path) + sizeof(head);
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++, copy += strlen(copy) + 1)
		*texts[i] = *copy || !i ? copy : NULL;
	*path = like;
	path->depth = like.parent ? like.parent->depth + 1 : 0;
	path->index = reader->nr_paths;
	path->is_overflow = !strcmp(like.name, OVERFLOW_SPAN_NAME);
	*append(reader->paths, reader->nr_paths) = path;
	return path;
}

struct span_path *span_path_get_like(struct clients *clients, const struct span_path *like)
{
	const struct span_path overflow = { .name = OVERFLOW_SPAN_NAME, .kind = SPAN_UNATTRIBUTED };
	const struct span_path *parent = like->parent;
	bool has_room = clients->reader->nr_paths < MAX_SPAN_PATHS &&
			(!parent || (parent->kind != SPAN_UNATTRIBUTED &&
				     parent->depth + 1 < PMUPIPE_MAX_SPAN_DEPTH));
	struct span_path wanted = *like;

	/* Wherever the library has put its overflow, there is one path for it. */
	if (!strcmp(like->name, OVERFLOW_SPAN_NAME))
		wanted.parent = NULL;
	return look_up(clients, wanted, has_room) ?: look_up(clients, overflow, true);
}

struct span_path *span_path_get(struct clients *clients, const struct span_path *parent,
				enum span_kind kind, const char *name)
{
	return span_path_get_like(clients, &(struct span_path) { parent, name, .kind = kind });
}

static size_t counts_bytes(const struct clients *clients)
{
	return clients->reader->description.nr_all_events * sizeof(struct span_count);
}

void span_queue_init(struct clients *clients)
{
	struct reader *reader = clients->reader;

	clients->spans.record_bytes = sizeof(struct queued_span) + counts_bytes(clients);
	reader->span_overheads = zeroed(reader->description.nr_all_events, sizeof(uint64_t));
}

static struct span_thread *thread_of(struct client_decoder *decoder, uint64_t tid)
{
	struct span_thread *thread = decoder->clients->last_thread, wanted = { { decoder, tid } };

	if (!thread || thread->key.decoder != decoder || thread->key.tid != tid) {
		thread = map_get_key(&decoder->clients->threads, &wanted.key, sizeof(wanted.key),
				     sizeof(wanted));
		thread->key = wanted.key;
		decoder->clients->last_thread = thread;
	}
	return thread;
}

/* Before their run, so that they come out right after it. */
static void queue_values(struct clients *clients, const struct span *span, uint64_t start_ns)
{
	for (size_t i = span->nr_values; i--;) {
		struct heap_key key = { start_ns, ~clients->nr_records++ };
		struct queued_span_value *queued = sorter_add(&clients->spans, key);

		*queued = (struct queued_span_value) { key, span->values[i] };
	}
}

static void unqueue_values(struct clients *clients, struct span *span)
{
	span->values = zeroed(span->nr_values, sizeof(*span->values));
	for (size_t i = 0; i < span->nr_values; i++) {
		const struct queued_span_value *queued = sorter_peek(&clients->spans);

		span->values[i] = queued->value;
		sorter_pop(&clients->spans);
	}
}

void span_queue_add(struct client_decoder *decoder, const struct span *span)
{
	uint64_t start_ns = span->start_ns + client_to_raw_ns(decoder);
	uint64_t time_ns = MIN(span->end_ns - span->start_ns, UINT64_MAX - start_ns);
	bool is_whole = !(span->flags & (SPAN_ADOPTED | SPAN_UNFINISHED));
	struct clients *clients = decoder->clients;
	struct queued_span *queued;
	struct heap_key key;

	queue_values(clients, span, start_ns);
	key = (struct heap_key) { start_ns, ~clients->nr_records++ };
	queued = sorter_add(&clients->spans, key);
	clients->reader->paths[span->path->index]->nr_runs += !(span->flags & SPAN_ADOPTED);
	decoder->client.unfinished += !!(span->flags & SPAN_UNFINISHED);
	decoder->client.recorded += is_whole;
	decoder->client.overflowed += is_whole && span->path->is_overflow;
	*queued = (struct queued_span) {
		key, thread_of(decoder, span->thread), span->path, span->enclosing,
		start_ns + time_ns, span->nested_ns, span->link, span->parent_id, span->flags,
		span->nr_values,
	};
	if (span->counts)
		memcpy(queued->counts, span->counts, counts_bytes(clients));
}

/*
 * Two runs of one path are open on a thread only if the older is detached or unfinished, or
 * ends just as the newer begins. Then a child that ends at that time was written before its own.
 */
static struct ordered_span *find_parent(struct span_stack *stack, const struct ordered_span *child,
					const struct queued_span *queued)
{
	const struct span_path *path = queued->flags & SPAN_ADOPTED ? queued->enclosing :
								      queued->path->parent;
	struct ordered_span *open = path ? LIST_FIRST(stack) : NULL, *found = NULL;

	/* The parent may have been dropped, and any number of detached spans may be open. */
	for (int i = 0; open && i < 2 * PMUPIPE_MAX_SPAN_DEPTH; i++, open = LIST_NEXT(open, link)) {
		if (queued->flags & SPAN_ON_TIMELINE ? open->guid != queued->parent_guid :
						       open->span.path != path)
			continue;
		if (!found || (open->end.time_ns == child->end.time_ns &&
			       open->end.order > child->end.order))
			found = open;
		if (open->span.start_ns != child->span.end_ns)
			break;
	}
	return found;
}

void span_queue_begin(struct clients *clients, const struct record_handler *handler)
{
	const struct description *description = &clients->reader->description;
	const struct queued_span *queued = sorter_peek(&clients->spans);
	struct ordered_span *open = checked(malloc(sizeof(*open) + counts_bytes(clients))), *parent;
	struct client_decoder *decoder = queued->thread->key.decoder;
	bool on_timeline = queued->flags & SPAN_ON_TIMELINE;
	struct span_stack *stack = on_timeline ? &decoder->graph.open : &queued->thread->open;

	open->span = (struct span) {
		&decoder->client, queued->path, queued->enclosing, ++clients->nr_begun,
		.thread = queued->thread->key.tid, queued->key.time_ns, queued->end_ns,
		queued->nested_ns, on_timeline ? 0 : queued->link, queued->flags, open->counts,
		.nr_values = queued->nr_values,
	};
	open->guid = queued->link;
	open->end = (struct heap_key) { queued->end_ns, ~queued->key.order };
	if (queued->flags & SPAN_UNFINISHED)
		open->end = (struct heap_key) { UINT64_MAX, open->span.id };
	for (size_t i = 0; i < description->nr_all_events; i++)
		open->counts[i] = description->events[i].unverified_types &&
				  description_is_suspect(description, i, ANY_CORE_TYPE) ?
				  (struct span_count) {} : queued->counts[i];
	parent = find_parent(stack, open, queued);
	if (parent) {
		open->span.parent_id = parent->span.id;
		open->span.parent = heap_key_before(open->end, parent->end) ? &parent->span : NULL;
	}
	sorter_pop(&clients->spans);
	if (open->span.nr_values)
		unqueue_values(clients, &open->span);
	LIST_INSERT_HEAD(stack, open, link);
	heap_push(&clients->open_spans, open->end, open);
	handler->on_span_begin(handler->context, &open->span);
}

void span_queue_end(struct clients *clients, const struct record_handler *handler)
{
	struct ordered_span *open = clients->open_spans.all->item;

	heap_pop(&clients->open_spans);
	LIST_REMOVE(open, link);
	handler->on_span_end(handler->context, &open->span);
	free(open->span.values);
	free(open->span.priv);
	free(open);
}
