// SPDX-License-Identifier: MIT
#include "codec/timeline.h"
#include "timeline.h"
#include "util/tree.h"

/* A client counts its own up from 0, and hashes have the top bit. */
#define FIRST_GUID	(UINT64_C(1) << 62)
/* A detached run is no part of its parent's, so it gets ancestors that never begin. */
#define NO_THREAD	UINT64_MAX

struct thread_entities {
	uint64_t thread;
	void *by_node;
};

/* A span is declared with its first child, which ends before it does. */
struct entity {
	uint64_t node;
	uint64_t guid;		/* 0 until then */
};

static void flush(struct timeline_spans *spans)
{
	const struct pmupipe_pkt_header header = { PMUPIPE_PKT_TIMELINE, spans->body.used };

	if (!spans->body.used)
		return;
	fwrite(&header, 1, sizeof(header), spans->out);
	fwrite(spans->body.data, 1, spans->body.used, spans->out);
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

/* The timeline's text has 7 bits. */
static char *as_ascii(const char *text)
{
	char *ascii = zeroed(4 * strlen(text) + 1, 1);

	for (char *to = ascii; *text; text++)
		to += sprintf(to, *text & 0x80 ? "\\x%02x" : "%c", (uint8_t)*text);
	return ascii;
}

static void put_tag(struct timeline_spans *spans, uint64_t entity, enum pmupipe_known_label key,
		    const char *text)
{
	char *ascii = as_ascii(text);
	uint64_t label = pmupipe_hash_guid(ascii);

	if (!tree_find(spans->labels, label))
		put(spans, (struct pmupipe_message) { PMUPIPE_MSG_LABEL, label, .text = ascii });
	tree_get(&spans->labels, label, sizeof(label));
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
	struct thread_entities *own = tree_get(&spans->threads, thread, sizeof(*own));

	return tree_get(&own->by_node, (uintptr_t)node, sizeof(struct entity));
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

void timeline_spans_add(struct timeline_spans *spans, const struct span_run *run)
{
	struct entity *entity = entity_of(spans, run->thread, run->node);
	uint64_t guid = entity->guid;

	if (!guid)
		guid = put_entity(spans, run->node,
				  declare_ancestors(spans, run->detached ? NO_THREAD : run->thread,
						    run->node));
	if (run->link)
		put_link(spans, PMUPIPE_LINK_RETENTION, run->link, guid,
			 pmupipe_known_labels[PMUPIPE_KNOWN_EXECUTION_OF]);
	put_event(spans, guid, PMUPIPE_START_CLASS_TEXT, run->start_ns, run->thread);
	if (!run->unfinished)
		put_event(spans, guid, PMUPIPE_END_CLASS_TEXT, run->end_ns, run->thread);
	/* Unfinished spans come from the outermost in. */
	entity->guid = run->unfinished && !run->detached ? guid : 0;
}

static void free_thread(void *member)
{
	tdestroy(((struct thread_entities *)member)->by_node, free);
	free(member);
}

void timeline_spans_finish(struct timeline_spans *spans)
{
	flush(spans);
	free(spans->body.data);
	tdestroy(spans->threads, free_thread);
	tdestroy(spans->labels, free);
}
