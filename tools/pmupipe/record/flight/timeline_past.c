// SPDX-License-Identifier: MIT
#include <sys/queue.h>

#include "codec/timeline.h"
#include "timeline_past.h"
#include "util/map.h"

/* Arm NN gives its input and output layers a new workload for each inference, and ends none. */
#define KEPT_GRANDCHILDREN	64
/* A client that passes these loses names in later captures. */
#define MAX_RELIC_BYTES		(16U << 10)
#define MAX_RELICS		(1U << 18)
#define MAX_BYTES		(64U << 20)

/* A label, an event class or an entity, with the messages that describe it. */
struct relic {
	uint64_t guid;
	uint64_t age;		/* how many were declared before it */
	bool is_entity;
	struct buffer messages;
	struct relic *owner;
	unsigned int nr_children;

	TAILQ_HEAD(, relic) children;	/* oldest first */
	TAILQ_ENTRY(relic) sibling;
};

void timeline_past_init(struct timeline_past *past)
{
	*past = (struct timeline_past) { PMUPIPE_THREAD_ID_BYTES };
}

static void forget_childless(struct timeline_past *past, struct relic *relic)
{
	if (relic->owner) {
		TAILQ_REMOVE(&relic->owner->children, relic, sibling);
		relic->owner->nr_children--;
	}
	past->bytes -= relic->messages.used;
	free(relic->messages.data);
	map_remove(&past->by_guid, relic);
}

/* With all that it owns. */
static void forget(struct timeline_past *past, struct relic *top)
{
	for (struct relic *relic = top, *next; relic; relic = next) {
		next = TAILQ_FIRST(&relic->children);
		if (next)
			continue;
		next = relic == top ? NULL : relic->owner;
		forget_childless(past, relic);
	}
}

static void keep(struct timeline_past *past, struct relic *relic, const void *messages,
		 size_t bytes)
{
	if (!relic || !bytes || relic->messages.used + bytes > MAX_RELIC_BYTES ||
	    past->bytes + bytes > MAX_BYTES)
		return;
	buffer_add(&relic->messages, messages, bytes);
	past->bytes += bytes;
}

/* NULL if it is known, as in a replay. */
static struct relic *declare(struct timeline_past *past, const struct pmupipe_message *message)
{
	struct relic *relic;

	if (message->kind == PMUPIPE_MSG_LABEL) {
		if (!strcmp(message->text, pmupipe_known_labels[PMUPIPE_KNOWN_END_OF_LIFE]))
			past->end_label = message->guid;
		if (!strcmp(message->text, pmupipe_known_labels[PMUPIPE_KNOWN_CHILD]))
			past->child_label = message->guid;
	} else if (message->kind == PMUPIPE_MSG_EVENT_CLASS && message->name == past->end_label) {
		past->end_class = message->guid;
	}
	if (map_count(&past->by_guid) == MAX_RELICS || map_find(&past->by_guid, message->guid))
		return NULL;

	relic = map_get(&past->by_guid, message->guid, sizeof(*relic));
	relic->age = past->nr_declared++;
	TAILQ_INIT(&relic->children);
	return relic;
}

static void adopt(struct timeline_past *past, struct relic *owner, struct relic *child)
{
	/* Only the elder can own, so that nothing owns itself. */
	if (child->owner || owner->age >= child->age)
		return;
	if (owner->owner && owner->nr_children == KEPT_GRANDCHILDREN)
		forget(past, TAILQ_FIRST(&owner->children));
	child->owner = owner;
	TAILQ_INSERT_TAIL(&owner->children, child, sibling);
	owner->nr_children++;
}

/* Returns whom it describes, or NULL. That is replayed after whatever else it names. */
static struct relic *relate(struct timeline_past *past, const struct pmupipe_message *message)
{
	struct relic *head = map_find(&past->by_guid, message->head);
	struct relic *tail = map_find(&past->by_guid, message->tail);

	if (!head || message->link == PMUPIPE_LINK_LABEL)
		return head;
	if (message->link == PMUPIPE_LINK_EXECUTION && message->attribute == past->end_class) {
		forget(past, head);
		return NULL;
	}
	if (message->link == PMUPIPE_LINK_EXECUTION) {
		keep(past, head, past->last_event.data, past->last_event.used);
		return head;
	}
	if (tail && message->attribute == past->child_label)
		adopt(past, head, tail);
	return tail;
}

void timeline_past_add(struct timeline_past *past, struct pmupipe_reader body)
{
	struct pmupipe_message message;

	for (size_t at = body.at; pmupipe_get_message(&body, past->thread_id_bytes, &message);
	     at = body.at) {
		struct relic *relic;

		if (message.kind == PMUPIPE_MSG_EVENT) {
			past->last_event.used = 0;
			buffer_add(&past->last_event, body.data + at, body.at - at);
			continue;
		}
		relic = message.kind == PMUPIPE_MSG_RELATIONSHIP ? relate(past, &message) :
								   declare(past, &message);
		if (relic && message.kind != PMUPIPE_MSG_RELATIONSHIP)
			relic->is_entity = message.kind == PMUPIPE_MSG_ENTITY;
		keep(past, relic, body.data + at, body.at - at);
	}
}

static void add_packet(struct buffer *out, const struct buffer *messages, bool big_endian)
{
	struct pmupipe_pkt_header header = { PMUPIPE_PKT_TIMELINE, messages->used };

	if (!messages->used)
		return;
	if (big_endian) {
		header.type = htobe32(header.type);
		header.length = htobe32(header.length);
	}
	buffer_add(out, &header, sizeof(header));
	buffer_add(out, messages->data, messages->used);
}

void timeline_past_replay(const struct timeline_past *past, struct buffer *out, bool big_endian)
{
	/* The labels first: an entity's name is younger than the entity. */
	for (int entities = 0; entities < 2; entities++) {
		map_for_each(const struct relic, relic, &past->by_guid)
			if (relic->is_entity == entities)
				add_packet(out, &relic->messages, big_endian);
	}
	/* Its link may be in the first packet that is still kept. */
	add_packet(out, &past->last_event, big_endian);
}

void timeline_past_free(struct timeline_past *past)
{
	while (map_count(&past->by_guid))
		forget(past, map_first(&past->by_guid));
	free(past->last_event.data);
}
