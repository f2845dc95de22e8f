/* SPDX-License-Identifier: MIT */
/* Timeline messages as values, for building groups. */
#ifndef PMUPIPE_PRODUCER_MESSAGES_H
#define PMUPIPE_PRODUCER_MESSAGES_H

#include <pmupipe.h>

#include "codec/timeline.h"
#include "ids.h"

static inline uint64_t pmupipe_known_guid(enum pmupipe_known_label label)
{
	return pmupipe_hash_guid(pmupipe_known_labels[label]);
}

static inline struct pmupipe_message pmupipe_label_message(const char *text)
{
	return (struct pmupipe_message) {
		PMUPIPE_MSG_LABEL, pmupipe_hash_guid(text), .text = text,
	};
}

static inline struct pmupipe_message pmupipe_entity_message(uint64_t guid)
{
	return (struct pmupipe_message) { PMUPIPE_MSG_ENTITY, guid };
}

static inline struct pmupipe_message pmupipe_event_message(uint64_t guid, uint64_t timestamp_ns,
							   uint32_t thread)
{
	return (struct pmupipe_message) {
		PMUPIPE_MSG_EVENT, guid, .timestamp_ns = timestamp_ns, .thread = thread,
	};
}

static inline struct pmupipe_message pmupipe_link_message(enum pmupipe_link link, uint64_t head,
							  uint64_t tail, uint64_t attribute)
{
	return (struct pmupipe_message) {
		PMUPIPE_MSG_RELATIONSHIP, pmupipe_draw_guids(1),
		.link = link, .head = head, .tail = tail, .attribute = attribute,
	};
}

/* These write two messages. Gives @entity the label @text under a well-known @key. */
static inline void pmupipe_tag(struct pmupipe_message *two, uint64_t entity,
			       enum pmupipe_known_label key, const char *text)
{
	two[0] = pmupipe_label_message(text);
	two[1] = pmupipe_link_message(PMUPIPE_LINK_LABEL, entity, two[0].guid,
				      pmupipe_known_guid(key));
}

/* An event of the calling thread happens to @entity. */
static inline void pmupipe_mark(struct pmupipe_message *two, uint64_t entity, uint64_t event_class,
				uint64_t timestamp_ns)
{
	two[0] = pmupipe_event_message(pmupipe_draw_guids(1), timestamp_ns, pmupipe_thread_id());
	two[1] = pmupipe_link_message(PMUPIPE_LINK_EXECUTION, entity, two[0].guid, event_class);
}

#endif
