// SPDX-License-Identifier: MIT
/* One client's stream of the pipe protocol, with the spans of its rings put on the timeline. */
#include "codec/metadata.h"
#include "codec/timeline.h"
#include "output/output.h"
#include "util/buffer.h"

/* As Arm NN's own. Only a label that is longer by itself makes a longer one. */
#define TIMELINE_PACKET_BYTES	4096
/* A client counts its own up from 0, and hashes have the top bit. */
#define FIRST_GUID	(UINT64_C(1) << 62)
/* A detached run is no part of its parent's, so it gets ancestors that never begin. */
#define NO_THREAD	UINT64_MAX

struct timeline_spans {
	struct output output;
	struct declarations declarations;
	struct buffer body;	/* of the next packet */
	uint64_t nr_guids;
	struct map entities;	/* by thread and path */
	struct map labels;	/* that have been declared */
};

/* A span is declared with its first child, which ends before it does. */
struct entity {
	uint64_t guid;		/* 0 until then */
};

static void flush(struct timeline_spans *spans)
{
	const struct pmupipe_pkt_header header = { PMUPIPE_PKT_TIMELINE, spans->body.used };

	if (!spans->body.used)
		return;
	fwrite(&header, 1, sizeof(header), spans->output.out);
	fwrite(spans->body.data, 1, spans->body.used, spans->output.out);
	spans->body.used = 0;
}

static uint64_t put(struct timeline_spans *spans, struct pmupipe_message message)
{
	struct pmupipe_writer writer = {};

	message.guid = message.guid ?: FIRST_GUID + spans->nr_guids++;
	pmupipe_put_message(&writer, &message);
	if (PMUPIPE_PKT_HEADER_BYTES + spans->body.used + writer.used > TIMELINE_PACKET_BYTES)
		flush(spans);
	writer = (struct pmupipe_writer) { buffer_end(&spans->body, writer.used), writer.used };
	pmupipe_put_message(&writer, &message);
	spans->body.used += writer.used;
	return message.guid;
}

static void put_link(struct timeline_spans *spans, enum pmupipe_link link, uint64_t head,
		     uint64_t tail, const char *attribute)
{
	put(spans, (struct pmupipe_message) {
		PMUPIPE_MSG_RELATIONSHIP, .link = link, .head = head, .tail = tail,
		.attribute = pmupipe_hash_guid(attribute),
	});
}

static void put_tag(struct timeline_spans *spans, uint64_t entity, enum pmupipe_known_label key,
		    const char *text)
{
	/* The timeline's text has 7 bits. */
	char *ascii = as_ascii(text);
	uint64_t label = pmupipe_hash_guid(ascii);

	if (!map_find(&spans->labels, label))
		put(spans, (struct pmupipe_message) { PMUPIPE_MSG_LABEL, label, .text = ascii });
	map_get(&spans->labels, label, sizeof(label));
	put_link(spans, PMUPIPE_LINK_LABEL, entity, label, pmupipe_known_labels[key]);
	free(ascii);
}

static void put_event(struct timeline_spans *spans, uint64_t entity, const char *event_class,
		      uint64_t timestamp_ns, uint64_t thread)
{
	uint64_t event = put(spans, (struct pmupipe_message) {
		PMUPIPE_MSG_EVENT, .timestamp_ns = timestamp_ns, .thread = thread,
	});

	put_link(spans, PMUPIPE_LINK_EXECUTION, entity, event, event_class);
}

static struct entity *entity_of(struct timeline_spans *spans, uint64_t thread,
				const struct span_node *node)
{
	const uint64_t key[] = { thread, node->place };

	return map_get_key(&spans->entities, key, sizeof(key), sizeof(struct entity));
}

static uint64_t put_entity(struct timeline_spans *spans, const struct span_node *node,
			   uint64_t parent)
{
	uint64_t guid = put(spans, (struct pmupipe_message) { PMUPIPE_MSG_ENTITY });

	put_tag(spans, guid, PMUPIPE_KNOWN_TYPE, PMUPIPE_SPAN_TYPE_TEXT);
	put_tag(spans, guid, PMUPIPE_KNOWN_NAME, node->name);
	if (node->backend)
		put_tag(spans, guid, PMUPIPE_KNOWN_BACKEND_ID, node->backend);
	if (parent)
		put_link(spans, PMUPIPE_LINK_RETENTION, parent, guid,
			 pmupipe_known_labels[PMUPIPE_KNOWN_CHILD]);
	return guid;
}

/* Returns the GUID of the parent of @node, or 0 for the root. */
static uint64_t declare_ancestors(struct timeline_spans *spans, uint64_t thread,
				  const struct span_node *node)
{
	const struct span_node *undeclared[PMUPIPE_MAX_SPAN_DEPTH];
	uint64_t guid = 0;
	size_t nr = 0;

	for (node = node->parent; node->parent && !guid; node = node->parent) {
		guid = entity_of(spans, thread, node)->guid;
		if (!guid)
			undeclared[nr++] = node;
	}
	while (nr--) {
		guid = put_entity(spans, undeclared[nr], guid);
		entity_of(spans, thread, undeclared[nr])->guid = guid;
	}
	return guid;
}

/* A client that had only rings has sent nothing that a timeline builds on. */
static void put_preamble(const struct timeline_spans *spans, const struct client *client)
{
	const struct pmupipe_metadata metadata = {
		TIMELINE_PACKET_BYTES, client->pid, PMUPIPE_OWN_INFO, "",
		"pmupipe " PMUPIPE_VERSION, "",
	};
	uint8_t bytes[TIMELINE_PACKET_BYTES];
	struct pmupipe_writer writer = { bytes, sizeof(bytes) };

	if (!spans->declarations.has_metadata)
		pmupipe_put_metadata(&writer, &metadata);
	if (!spans->declarations.has_timeline_directory)
		pmupipe_put_timeline_directory(&writer);
	pmupipe_put_known_labels(&writer);
	fwrite(bytes, 1, writer.used, spans->output.out);
}

static void put_run(void *context, const struct span_run *run)
{
	struct timeline_spans *spans = context;
	const struct span *span = run->span;
	struct entity *entity;
	uint64_t guid;

	/* An adoption brings counts and no time, and the timeline has no place for those. */
	if (span->client->number != spans->output.client ||
	    span->flags & (SPAN_ADOPTED | SPAN_ON_TIMELINE))
		return;
	if (!spans->nr_guids)
		put_preamble(spans, span->client);
	entity = entity_of(spans, span->thread, run->node);
	guid = entity->guid;
	if (!guid)
		guid = put_entity(spans, run->node,
				  declare_ancestors(spans, span->flags & SPAN_DETACHED ? NO_THREAD :
							   span->thread, run->node));
	if (span->link)
		put_link(spans, PMUPIPE_LINK_RETENTION, span->link, guid,
			 pmupipe_known_labels[PMUPIPE_KNOWN_EXECUTION_OF]);
	put_event(spans, guid, PMUPIPE_START_CLASS_TEXT, span->start_ns, span->thread);
	if (!(span->flags & SPAN_UNFINISHED))
		put_event(spans, guid, PMUPIPE_END_CLASS_TEXT, span->end_ns, span->thread);
	/* Unfinished spans come from the outermost in. */
	entity->guid = (span->flags & (SPAN_UNFINISHED | SPAN_DETACHED)) == SPAN_UNFINISHED ? guid :
											      0;
}

static void begin(void *context)
{
	struct timeline_spans *spans = context;
	struct output *output = &spans->output;
	struct reader *reader = output->model->reader;

	spans->declarations = reader_copy_client(reader, output->client, output->out);
	for (size_t i = 0; i < reader->nr_clients; i++)
		if (reader->clients[i]->number == output->client)
			output->has_data = reader->clients[i]->has_values ||
					   reader->clients[i]->recorded ||
					   reader->clients[i]->unfinished;
}

static void end(void *context)
{
	struct timeline_spans *spans = context;

	flush(spans);
	free(spans->body.data);
	map_free(&spans->entities);
	map_free(&spans->labels);
}

EXPORT_FORMAT(client, "pipe", .is_of_client = true, true, "what that client sent, with its spans",
	      "spans or counters of that client: choose another --client",
	      sizeof(struct timeline_spans), begin, { .on_span = put_run }, end);
