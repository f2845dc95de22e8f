// SPDX-License-Identifier: MIT
#include <errno.h>

#include "timeline.h"

#define STREAM_VERSION	4

const char *const pmupipe_known_labels[PMUPIPE_NR_KNOWN_LABELS] = {
	"name", "type", "index", "backendId", "child", "execution_of", "processId", "layer",
	"workload", "network", "connection", "inference", "workload_execution", "start_of_life",
	"end_of_life",
};

enum { DECLARED_NAME, DISPLAY_NAME, ARGUMENT_TYPES, ARGUMENT_NAMES, NR_STRINGS };

static const char *const declarations[][NR_STRINGS] = {
	[PMUPIPE_MSG_LABEL] = { "declareLabel", "declare label", "ps", "guid,value" },
	[PMUPIPE_MSG_ENTITY] = { "declareEntity", "declare entity", "p", "guid" },
	[PMUPIPE_MSG_EVENT_CLASS] = {
		"declareEventClass", "declare event class", "pp", "guid,nameGuid",
	},
	[PMUPIPE_MSG_RELATIONSHIP] = {
		"declareRelationship", "declare relationship", "Ipppp",
		"relationshipType,relationshipGuid,headGuid,tailGuid,attributeGuid",
	},
	[PMUPIPE_MSG_EVENT] = {
		"declareEvent", "declare event", "@tp", "timestamp,threadId,eventGuid",
	},
};

static uint64_t fold(uint64_t value)
{
	return value ^ value >> 47;
}

/* MurmurHash64A, with the top bit set. */
uint64_t pmupipe_hash_guid(const char *text)
{
	const uint64_t factor = 0xc6a4a7935bd1e995;
	struct pmupipe_reader bytes = { (const uint8_t *)text, strlen(text) };
	uint64_t hash = 0xc70f6907 ^ bytes.size * factor;

	while (pmupipe_left(&bytes) >= sizeof(uint64_t))
		hash = (hash ^ fold(pmupipe_get_u64(&bytes) * factor) * factor) * factor;
	if (pmupipe_left(&bytes))
		hash = (hash ^ pmupipe_get_uint(&bytes, pmupipe_left(&bytes))) * factor;
	return fold(fold(hash) * factor) | UINT64_C(1) << 63;
}

void pmupipe_put_timeline_directory(struct pmupipe_writer *writer)
{
	const uint8_t sizes[] = { STREAM_VERSION, sizeof(uint64_t), PMUPIPE_THREAD_ID_BYTES };
	size_t body = pmupipe_begin_packet(writer, PMUPIPE_PKT_TIMELINE_DIRECTORY);
	uint8_t bytes[512];
	struct pmupipe_writer whole = { bytes, sizeof(bytes) };

	pmupipe_put(&whole, sizes, sizeof(sizes));
	pmupipe_put_u32(&whole, ARRAY_SIZE(declarations));
	for (size_t id = 0; id < ARRAY_SIZE(declarations); id++) {
		pmupipe_put_u32(&whole, id);
		for (size_t i = 0; i < NR_STRINGS; i++)
			pmupipe_put_string(&whole, declarations[id][i]);
	}
	/* Arm NN sends 443 of the 447 bytes, and only that is known to be accepted. */
	pmupipe_put(writer, bytes, whole.used - sizeof(uint32_t));
	pmupipe_end_packet(writer, body);
}

int pmupipe_get_timeline_directory(struct pmupipe_reader *body)
{
	int thread_id_bytes;
	uint32_t count;

	pmupipe_get(body, 2);
	thread_id_bytes = (int)pmupipe_get_uint(body, 1);
	count = pmupipe_get_u32(body);

	/* Messages have no length, so their arguments must be the ones that we know. */
	while (count-- && !body->failed) {
		uint32_t id = pmupipe_get_u32(body);
		const char *types;

		pmupipe_get_string(body);
		pmupipe_get_string(body);
		types = pmupipe_get_string(body);
		if (id < ARRAY_SIZE(declarations) &&
		    strcmp(types, declarations[id][ARGUMENT_TYPES]) != 0)
			return id == PMUPIPE_MSG_EVENT_CLASS && !strcmp(types, "p") ?
			       -EPROTONOSUPPORT : -EBADMSG;
		/* The very last string is cut short. */
		if (count)
			pmupipe_get_string(body);
	}
	return body->failed || (thread_id_bytes != 4 && thread_id_bytes != 8) ? -EBADMSG :
										  thread_id_bytes;
}

void pmupipe_put_known_labels(struct pmupipe_writer *writer)
{
	size_t body = pmupipe_begin_packet(writer, PMUPIPE_PKT_TIMELINE);

	for (int i = 0; i < PMUPIPE_NR_KNOWN_LABELS; i++) {
		const char *text = pmupipe_known_labels[i];
		const struct pmupipe_message label = {
			PMUPIPE_MSG_LABEL, pmupipe_hash_guid(text), .text = text,
		};
		struct pmupipe_message class = { PMUPIPE_MSG_EVENT_CLASS, .name = label.guid };

		pmupipe_put_message(writer, &label);
		if (i < PMUPIPE_KNOWN_START_OF_LIFE)
			continue;
		class.guid = pmupipe_hash_guid(i == PMUPIPE_KNOWN_START_OF_LIFE ?
					       PMUPIPE_START_CLASS_TEXT : PMUPIPE_END_CLASS_TEXT);
		pmupipe_put_message(writer, &class);
	}
	pmupipe_end_packet(writer, body);
}

void pmupipe_put_message(struct pmupipe_writer *writer, const struct pmupipe_message *message)
{
	pmupipe_put_u32(writer, message->kind);
	if (message->kind == PMUPIPE_MSG_RELATIONSHIP) {
		pmupipe_put_u32(writer, message->link);
	} else if (message->kind == PMUPIPE_MSG_EVENT) {
		pmupipe_put_u64(writer, message->timestamp_ns);
		pmupipe_put_u32(writer, message->thread);
	}

	pmupipe_put_u64(writer, message->guid);
	if (message->kind == PMUPIPE_MSG_LABEL) {
		pmupipe_put_string(writer, message->text);
	} else if (message->kind == PMUPIPE_MSG_EVENT_CLASS) {
		pmupipe_put_u64(writer, message->name);
	} else if (message->kind == PMUPIPE_MSG_RELATIONSHIP) {
		pmupipe_put_u64(writer, message->head);
		pmupipe_put_u64(writer, message->tail);
		pmupipe_put_u64(writer, message->attribute);
	}
}

bool pmupipe_get_message(struct pmupipe_reader *body, unsigned int thread_id_bytes,
			 struct pmupipe_message *message)
{
	uint32_t id;

	if (!pmupipe_left(body))
		return false;
	id = pmupipe_get_u32(body);
	body->failed |= id >= ARRAY_SIZE(declarations);
	*message = (struct pmupipe_message) { .kind = body->failed ? PMUPIPE_MSG_ENTITY : id };

	if (message->kind == PMUPIPE_MSG_RELATIONSHIP) {
		message->link = pmupipe_get_u32(body);
	} else if (message->kind == PMUPIPE_MSG_EVENT) {
		message->timestamp_ns = pmupipe_get_u64(body);
		message->thread = pmupipe_get_uint(body, thread_id_bytes);
	}

	message->guid = pmupipe_get_u64(body);
	if (message->kind == PMUPIPE_MSG_LABEL) {
		message->text = pmupipe_get_string(body);
	} else if (message->kind == PMUPIPE_MSG_EVENT_CLASS) {
		message->name = pmupipe_get_u64(body);
	} else if (message->kind == PMUPIPE_MSG_RELATIONSHIP) {
		message->head = pmupipe_get_u64(body);
		message->tail = pmupipe_get_u64(body);
		message->attribute = pmupipe_get_u64(body);
	}
	return !body->failed;
}
