// SPDX-License-Identifier: MIT
#include <sys/param.h>

#include "timeline_graph.h"
#include "util/text.h"
#include "util/tree.h"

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
	struct span_run run;
	bool has_begun;

	/* Of a network. Those with the same layers are added up. */
	void *layer_names;
	uint64_t shape;

	/* Of a layer. */
	unsigned int earlier_namesakes;
	uint64_t *workloads;
	uint64_t nr_workloads;
};

static void free_label(void *label)
{
	free(((struct label *)label)->text);
	free(label);
}

static void free_entity(void *member)
{
	struct entity *entity = member;

	tdestroy(entity->layer_names, free);
	free(entity->workloads);
	free(entity);
}

static void keep_if_unfinished(void *member, void *context)
{
	struct timeline_graph *graph = context;
	const struct entity *entity = member;

	if (entity->has_begun)
		*append(graph->unfinished, graph->nr_unfinished) = entity->run;
}

static void forget(struct timeline_graph *graph, struct entity *entity)
{
	keep_if_unfinished(entity, graph);
	tree_remove(&graph->entities, entity);
	free_entity(entity);
}

static struct entity *follow(const struct timeline_graph *graph, struct reference reference)
{
	return reference.is_set ? tree_find(graph->entities, reference.guid) : NULL;
}

static int meaning_of(const struct timeline_graph *graph, uint64_t guid)
{
	const struct label *label = tree_find(graph->labels, guid);

	return label ? label->meaning : MEANS_NOTHING;
}

/* By text, because GUIDs depend on the client's C++ library. */
static void declare_label(struct timeline_graph *graph, uint64_t guid, const char *text)
{
	struct label *label = tree_get(&graph->labels, guid, sizeof(*label));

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
	struct label *class = tree_get(&graph->labels, guid, sizeof(*class));

	class->meaning = meaning;
}

static void declare_entity(struct timeline_graph *graph, uint64_t guid)
{
	struct entity *entity;

	if (tree_find(graph->entities, guid))
		return;
	entity = tree_get(&graph->entities, guid, sizeof(*entity));
	entity->type = MEANS_NOTHING;
}

static void add_label(struct timeline_graph *graph, struct entity *entity,
		      const struct pmupipe_message *link)
{
	const struct label *value = tree_find(graph->labels, link->tail);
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
	struct namesakes *namesakes = tree_get(&network->layer_names, hash, sizeof(*namesakes));

	layer->earlier_namesakes = namesakes->count++;
	network->shape += hash;
}

static void add_workload(struct timeline_graph *graph, struct entity *layer, uint64_t guid)
{
	struct entity *oldest;
	uint64_t *slot;

	layer->workloads = layer->workloads ?: zeroed(KEPT_WORKLOADS, sizeof(*slot));
	slot = &layer->workloads[layer->nr_workloads % KEPT_WORKLOADS];
	oldest = layer->nr_workloads++ < KEPT_WORKLOADS ? NULL : tree_find(graph->entities, *slot);
	*slot = guid;
	if (oldest && oldest->type == PMUPIPE_KNOWN_WORKLOAD)
		forget(graph, oldest);
}

static struct span_node *span_node(struct timeline_graph *graph, struct span_node *parent,
				   const struct entity *span)
{
	return span->run.node ?:
	       span_tree_child(graph->spans, parent, SPAN_PLAIN, span->name ?: "(unnamed)");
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
		owner->run.node = span_node(graph, &graph->spans->root, owner);
		child->run.node = span_node(graph, owner->run.node, child);
	}
}

static void add_retention(struct timeline_graph *graph, struct entity *head,
			  const struct pmupipe_message *link)
{
	struct entity *tail = tree_find(graph->entities, link->tail);
	int attribute = meaning_of(graph, link->attribute);

	if (tail && attribute == PMUPIPE_KNOWN_CHILD)
		add_child(graph, head, tail);
	else if (tail && attribute == PMUPIPE_KNOWN_EXECUTION_OF)
		tail->execution_of = (struct reference) { head->guid, true };
}

/* The second of its kind is "name #2". */
static struct span_node *numbered_child(struct span_tree *spans, struct span_node *parent,
					enum span_kind kind, const char *name, unsigned int earlier)
{
	char *numbered = earlier ? format("%s #%u", name, earlier + 1) : NULL;
	struct span_node *node = span_tree_child(spans, parent, kind, numbered ?: name);

	free(numbered);
	return node;
}

static struct span_node *inference_node(struct timeline_graph *graph, struct entity *inference)
{
	const struct entity *network = follow(graph, inference->execution_of);
	struct span_tree *spans = graph->spans;
	struct namesakes *shape = tree_get(&spans->network_shapes, network ? network->shape : 0,
					   sizeof(*shape));

	shape->count = shape->count ?: ++spans->nr_network_shapes;
	return numbered_child(spans, &spans->root, SPAN_INFERENCE, "inference", shape->count - 1);
}

static struct span_node *layer_node(struct timeline_graph *graph, struct span_node *parent,
				    struct entity *execution)
{
	const struct entity *workload = follow(graph, execution->execution_of);
	const struct entity *layer = workload ? follow(graph, workload->owner) : NULL;

	/* After late activation, Arm NN 20.08 gives every workload to every layer. */
	if (!layer || !layer->name || workload->has_many_owners)
		return span_tree_child(graph->spans, parent, SPAN_UNATTRIBUTED,
				       UNATTRIBUTED_SPAN_NAME);
	execution->backend = workload->backend;
	return numbered_child(graph->spans, parent, SPAN_LAYER, layer->name,
			      layer->earlier_namesakes);
}

static void begin(struct timeline_graph *graph, struct entity *entity, const struct event *event)
{
	const struct entity *owner = follow(graph, entity->owner);
	struct span_node *parent = owner && owner->run.node ? owner->run.node : &graph->spans->root;
	struct span_node *node;

	if (entity->type == PMUPIPE_KNOWN_INFERENCE)
		node = inference_node(graph, entity);
	else if (entity->type == PMUPIPE_KNOWN_WORKLOAD_EXECUTION)
		node = layer_node(graph, parent, entity);
	else if (entity->type == MEANS_SPAN)
		node = span_node(graph, parent, entity);
	else
		return;

	if (entity->backend && !node->backend)
		node->backend = checked(strdup(entity->backend));
	entity->run.node = node;
	entity->run.thread = event->thread;
	entity->run.start_ns = event->timestamp_ns;
	entity->run.on_timeline = true;
	entity->has_begun = true;
}

static bool end(struct timeline_graph *graph, struct entity *entity, const struct event *event,
		struct span_run *run)
{
	bool is_whole = entity->has_begun && event->timestamp_ns >= entity->run.start_ns;
	struct entity *owner = follow(graph, entity->owner);

	*run = entity->run;
	run->end_ns = event->timestamp_ns;
	if (is_whole && owner)
		owner->run.nested_ns += run->end_ns - run->start_ns;
	entity->has_begun &= !is_whole;
	forget(graph, entity);
	return is_whole;
}

static bool add_event(struct timeline_graph *graph, struct entity *entity,
		      const struct pmupipe_message *link, struct span_run *run)
{
	struct event *event = tree_find(graph->events, link->tail);
	int class = meaning_of(graph, link->attribute);
	bool ended = false;

	if (!event)
		return false;
	if (entity && class == PMUPIPE_KNOWN_START_OF_LIFE)
		begin(graph, entity, event);
	else if (entity && class == PMUPIPE_KNOWN_END_OF_LIFE)
		ended = end(graph, entity, event, run);
	tree_remove(&graph->events, event);
	free(event);
	return ended;
}

static bool add_relationship(struct timeline_graph *graph, const struct pmupipe_message *link,
			     struct span_run *run)
{
	struct entity *head = tree_find(graph->entities, link->head);

	if (head && link->link == PMUPIPE_LINK_LABEL)
		add_label(graph, head, link);
	else if (head && link->link == PMUPIPE_LINK_RETENTION)
		add_retention(graph, head, link);
	return link->link == PMUPIPE_LINK_EXECUTION && add_event(graph, head, link, run);
}

bool timeline_graph_add(struct timeline_graph *graph, const struct pmupipe_message *message,
			struct span_run *run)
{
	struct event *event;

	switch (message->kind) {
	case PMUPIPE_MSG_LABEL:
		declare_label(graph, message->guid, message->text);
		break;
	case PMUPIPE_MSG_EVENT_CLASS:
		declare_class(graph, message->guid, message->name);
		break;
	case PMUPIPE_MSG_ENTITY:
		declare_entity(graph, message->guid);
		break;
	case PMUPIPE_MSG_EVENT:
		event = tree_get(&graph->events, message->guid, sizeof(*event));
		*event = (struct event) { message->guid, message->timestamp_ns, message->thread };
		graph->latest_ns = MAX(graph->latest_ns, message->timestamp_ns);
		break;
	case PMUPIPE_MSG_RELATIONSHIP:
		return add_relationship(graph, message, run);
	}
	return false;
}

void timeline_graph_init(struct timeline_graph *graph, struct span_tree *spans)
{
	*graph = (struct timeline_graph) { spans, PMUPIPE_THREAD_ID_BYTES };
}

void timeline_graph_finish(struct timeline_graph *graph,
			   void (*on_unfinished)(void *, struct span_run *), void *context)
{
	tree_for_each(graph->entities, keep_if_unfinished, graph);
	for (size_t i = 0; i < graph->nr_unfinished; i++) {
		graph->unfinished[i].end_ns = graph->latest_ns;
		graph->unfinished[i].unfinished = true;
		on_unfinished(context, &graph->unfinished[i]);
	}
	free(graph->unfinished);
	tdestroy(graph->entities, free_entity);
	tdestroy(graph->labels, free_label);
	tdestroy(graph->events, free);
	timeline_graph_init(graph, graph->spans);
}
