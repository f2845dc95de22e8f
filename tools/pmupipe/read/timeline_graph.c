// SPDX-License-Identifier: MIT
/* Follows one client's timeline, to find the runs of its inferences, layers and spans. */
#include "clients.h"
#include "util/text.h"

/* Arm NN gives its input and output layers a new workload for each inference. */
#define KEPT_WORKLOADS	64

/* Beyond &enum pmupipe_known_label. */
enum { MEANS_SPAN = PMUPIPE_NR_KNOWN_LABELS, MEANS_NOTHING };

/* Also stands for an event class, with the meaning of the label that names it. */
struct label {
	uint64_t guid;
	char *text;
	int meaning;
};

struct event {
	uint64_t guid;
	uint64_t timestamp_ns;
	uint64_t thread;
};

/* 0 is a GUID like any other. */
struct reference {
	uint64_t guid;
	bool is_set;
};

struct namesakes {
	uint64_t hash;
	unsigned int count;
};

struct entity {
	uint64_t guid;
	int type;
	const char *name;	/* a label's */
	const char *backend;
	struct reference owner;
	struct reference execution_of;
	bool has_many_owners;
	struct span run;
	bool has_begun;

	/* Of a network. Those with the same layers are added up. */
	struct map layer_names;
	uint64_t shape;

	/* Of a layer. */
	unsigned int earlier_namesakes;
	uint64_t *workloads;
	uint64_t nr_workloads;
};

static void forget(struct timeline_graph *graph, struct entity *entity)
{
	if (entity->has_begun)
		*append(graph->unfinished, graph->nr_unfinished) = entity->run;
	map_free(&entity->layer_names);
	free(entity->workloads);
	map_remove(&graph->entities, entity);
}

static struct entity *follow(const struct timeline_graph *graph, struct reference reference)
{
	return reference.is_set ? map_find(&graph->entities, reference.guid) : NULL;
}

static int meaning_of(const struct timeline_graph *graph, uint64_t guid)
{
	const struct label *label = map_find(&graph->labels, guid);

	return label ? label->meaning : MEANS_NOTHING;
}

/* By text, because GUIDs depend on the client's C++ library. */
static void declare_label(struct timeline_graph *graph, uint64_t guid, const char *text)
{
	struct label *label = map_get(&graph->labels, guid, sizeof(*label));

	if (label->text)
		return;
	label->text = valid_utf8(text);
	label->meaning = strcmp(text, PMUPIPE_SPAN_TYPE_TEXT) ? MEANS_NOTHING : MEANS_SPAN;
	for (int i = 0; i < PMUPIPE_NR_KNOWN_LABELS; i++)
		if (!strcmp(text, pmupipe_known_labels[i]))
			label->meaning = i;
}

static void declare_class(struct timeline_graph *graph, uint64_t guid, uint64_t name)
{
	int meaning = meaning_of(graph, name);
	struct label *class = map_get(&graph->labels, guid, sizeof(*class));

	class->meaning = meaning;
}

static void declare_entity(struct timeline_graph *graph, uint64_t guid)
{
	struct entity *entity;

	if (map_find(&graph->entities, guid))
		return;
	entity = map_get(&graph->entities, guid, sizeof(*entity));
	entity->type = MEANS_NOTHING;
}

static void add_label(struct timeline_graph *graph, struct entity *entity,
		      const struct pmupipe_message *link)
{
	const struct label *value = map_find(&graph->labels, link->tail);
	int key = meaning_of(graph, link->attribute);

	if (value && key == PMUPIPE_KNOWN_TYPE)
		entity->type = value->meaning;
	else if (value && key == PMUPIPE_KNOWN_NAME)
		entity->name = value->text;
	else if (value && key == PMUPIPE_KNOWN_BACKEND_ID)
		entity->backend = value->text;
}

static void add_layer(struct entity *network, struct entity *layer)
{
	uint64_t hash = pmupipe_hash_guid(layer->name ?: "");
	struct namesakes *namesakes = map_get(&network->layer_names, hash, sizeof(*namesakes));

	layer->earlier_namesakes = namesakes->count++;
	network->shape += hash;
}

static void add_workload(struct timeline_graph *graph, struct entity *layer, uint64_t guid)
{
	struct entity *oldest;
	uint64_t *slot;

	layer->workloads = layer->workloads ?: zeroed(KEPT_WORKLOADS, sizeof(*slot));
	slot = &layer->workloads[layer->nr_workloads % KEPT_WORKLOADS];
	oldest = layer->nr_workloads++ < KEPT_WORKLOADS ? NULL : map_find(&graph->entities, *slot);
	*slot = guid;
	if (oldest && oldest->type == PMUPIPE_KNOWN_WORKLOAD)
		forget(graph, oldest);
}

static struct span_path *span_path(struct clients *clients, const struct span_path *parent,
				   const struct entity *span)
{
	return (struct span_path *)span->run.path ?:
	       span_path_get(clients, parent, SPAN_PLAIN, span->name ?: "(unnamed)");
}

static void add_child(struct timeline_graph *graph, struct entity *owner, struct entity *child)
{
	bool is_first = !child->owner.is_set;

	/* A replay says it again. */
	if (!is_first && child->owner.guid == owner->guid)
		return;
	child->has_many_owners = !is_first;
	if (is_first)
		child->owner = (struct reference) { owner->guid, true };

	if (is_first && child->type == PMUPIPE_KNOWN_LAYER)
		add_layer(owner, child);
	else if (owner->type == PMUPIPE_KNOWN_LAYER && child->type == PMUPIPE_KNOWN_WORKLOAD)
		add_workload(graph, owner, child->guid);

	/* A span's events come when it ends, which is after its children's. */
	if (owner->type == MEANS_SPAN && child->type == MEANS_SPAN) {
		owner->run.path = span_path(graph->clients, NULL, owner);
		child->run.path = span_path(graph->clients, owner->run.path, child);
	}
}

static void add_retention(struct timeline_graph *graph, struct entity *head,
			  const struct pmupipe_message *link)
{
	struct entity *tail = map_find(&graph->entities, link->tail);
	int attribute = meaning_of(graph, link->attribute);

	if (tail && attribute == PMUPIPE_KNOWN_CHILD)
		add_child(graph, head, tail);
	else if (tail && attribute == PMUPIPE_KNOWN_EXECUTION_OF)
		tail->execution_of = (struct reference) { head->guid, true };
}

/* The second of its kind is "name #2". */
static struct span_path *numbered_child(struct clients *clients, const struct span_path *parent,
					enum span_kind kind, const char *name, unsigned int earlier)
{
	char *numbered = earlier ? format("%s #%u", name, earlier + 1) : NULL;
	struct span_path *path = span_path_get(clients, parent, kind, numbered ?: name);

	free(numbered);
	return path;
}

static struct span_path *inference_path(struct timeline_graph *graph, struct entity *inference)
{
	const struct entity *network = follow(graph, inference->execution_of);
	struct map *shapes = &graph->clients->network_shapes;
	struct namesakes *shape = map_get(shapes, network ? network->shape : 0, sizeof(*shape));

	shape->count = shape->count ?: map_count(shapes);
	return numbered_child(graph->clients, NULL, SPAN_INFERENCE, "inference", shape->count - 1);
}

static struct span_path *layer_path(struct timeline_graph *graph, const struct span_path *parent,
				    struct entity *execution)
{
	const struct entity *workload = follow(graph, execution->execution_of);
	const struct entity *layer = workload ? follow(graph, workload->owner) : NULL;

	/* After late activation, Arm NN 20.08 gives every workload to every layer. */
	if (!layer || !layer->name || workload->has_many_owners)
		return span_path_get(graph->clients, parent, SPAN_UNATTRIBUTED,
				       UNATTRIBUTED_SPAN_NAME);
	execution->backend = workload->backend;
	return numbered_child(graph->clients, parent, SPAN_LAYER, layer->name,
			      layer->earlier_namesakes);
}

static void begin(struct timeline_graph *graph, struct entity *entity, const struct event *event)
{
	const struct entity *owner = follow(graph, entity->owner);
	const struct span_path *parent = owner ? owner->run.path : NULL;
	struct span_path *path;

	if (entity->type == PMUPIPE_KNOWN_INFERENCE)
		path = inference_path(graph, entity);
	else if (entity->type == PMUPIPE_KNOWN_WORKLOAD_EXECUTION)
		path = layer_path(graph, parent, entity);
	else if (entity->type == MEANS_SPAN)
		path = span_path(graph->clients, parent, entity);
	else
		return;

	if (entity->backend && !path->backend)
		path->backend = checked(strdup(entity->backend));
	entity->run = (struct span) {
		.path = path, .parent_id = entity->owner.guid, .thread = event->thread,
		.start_ns = event->timestamp_ns, .nested_ns = entity->run.nested_ns,
		.link = entity->guid, .flags = SPAN_ON_TIMELINE,
	};
	entity->has_begun = true;
}

static void end(struct client_decoder *decoder, struct entity *entity, const struct event *event)
{
	struct entity *owner = follow(&decoder->graph, entity->owner);

	if (entity->has_begun && event->timestamp_ns >= entity->run.start_ns) {
		entity->run.end_ns = event->timestamp_ns;
		span_queue_add(decoder, &entity->run);
		if (owner)
			owner->run.nested_ns += entity->run.end_ns - entity->run.start_ns;
		entity->has_begun = false;
	}
	forget(&decoder->graph, entity);
}

static void add_relationship(struct client_decoder *decoder, const struct pmupipe_message *link)
{
	struct timeline_graph *graph = &decoder->graph;
	struct entity *head = map_find(&graph->entities, link->head);
	struct event *event;
	int class;

	if (head && link->link == PMUPIPE_LINK_LABEL)
		add_label(graph, head, link);
	else if (head && link->link == PMUPIPE_LINK_RETENTION)
		add_retention(graph, head, link);
	event = link->link == PMUPIPE_LINK_EXECUTION ? map_find(&graph->events, link->tail) : NULL;
	if (!event)
		return;
	class = meaning_of(graph, link->attribute);
	if (head && class == PMUPIPE_KNOWN_START_OF_LIFE)
		begin(graph, head, event);
	else if (head && class == PMUPIPE_KNOWN_END_OF_LIFE)
		end(decoder, head, event);
	map_remove(&graph->events, event);
}

void timeline_graph_add(struct client_decoder *decoder, struct pmupipe_reader *messages)
{
	struct timeline_graph *graph = &decoder->graph;
	struct pmupipe_message message;
	struct event *event;

	decoder->client.has_timeline = true;
	graph->clients = decoder->clients;
	while (pmupipe_get_message(messages, decoder->peer->thread_id_bytes, &message)) {
		switch (message.kind) {
		case PMUPIPE_MSG_LABEL:
			declare_label(graph, message.guid, message.text);
			break;
		case PMUPIPE_MSG_EVENT_CLASS:
			declare_class(graph, message.guid, message.name);
			break;
		case PMUPIPE_MSG_ENTITY:
			declare_entity(graph, message.guid);
			break;
		case PMUPIPE_MSG_EVENT:
			event = map_get(&graph->events, message.guid, sizeof(*event));
			event->timestamp_ns = message.timestamp_ns;
			event->thread = message.thread;
			graph->latest_ns = MAX(graph->latest_ns, message.timestamp_ns);
			break;
		case PMUPIPE_MSG_RELATIONSHIP:
			add_relationship(decoder, &message);
		}
	}
}

void timeline_graph_finish(struct client_decoder *decoder)
{
	struct timeline_graph *graph = &decoder->graph;

	map_for_each(struct entity, entity, &graph->entities)
		forget(graph, entity);
	/* Like any others, the innermost first. */
	for (size_t i = graph->nr_unfinished; i--;) {
		graph->unfinished[i].end_ns = graph->latest_ns;
		graph->unfinished[i].flags |= SPAN_UNFINISHED;
		span_queue_add(decoder, &graph->unfinished[i]);
	}
	map_for_each(struct label, label, &graph->labels)
		free(label->text);
	map_free(&graph->labels);
	map_free(&graph->events);
	free(graph->unfinished);
}
