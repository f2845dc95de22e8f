/* SPDX-License-Identifier: MIT */
/* The timeline: its directory, its messages, and the labels that all clients know. */
#ifndef PMUPIPE_CODEC_TIMELINE_H
#define PMUPIPE_CODEC_TIMELINE_H

#include "packet.h"

/* The values are the ids of the declarations. */
enum pmupipe_message_kind {
	PMUPIPE_MSG_LABEL,
	PMUPIPE_MSG_ENTITY,
	PMUPIPE_MSG_EVENT_CLASS,
	PMUPIPE_MSG_RELATIONSHIP,
	PMUPIPE_MSG_EVENT,
};

enum pmupipe_link {
	PMUPIPE_LINK_RETENTION,
	PMUPIPE_LINK_EXECUTION,
	PMUPIPE_LINK_DATA,
	PMUPIPE_LINK_LABEL,
};

struct pmupipe_message {
	enum pmupipe_message_kind kind;
	uint64_t guid;
	union {
		const char *text;	/* of a label */
		uint64_t name;		/* of an event class: a label's GUID */
		struct {
			uint32_t link;
			uint64_t head;
			uint64_t tail;
			uint64_t attribute;
		};
		struct {
			uint64_t timestamp_ns;
			uint64_t thread;
		};
	};
};

/* In the order in which they are sent. */
enum pmupipe_known_label {
	PMUPIPE_KNOWN_NAME,
	PMUPIPE_KNOWN_TYPE,
	PMUPIPE_KNOWN_INDEX,
	PMUPIPE_KNOWN_BACKEND_ID,
	PMUPIPE_KNOWN_CHILD,
	PMUPIPE_KNOWN_EXECUTION_OF,
	PMUPIPE_KNOWN_PROCESS_ID,
	PMUPIPE_KNOWN_LAYER,
	PMUPIPE_KNOWN_WORKLOAD,
	PMUPIPE_KNOWN_NETWORK,
	PMUPIPE_KNOWN_CONNECTION,
	PMUPIPE_KNOWN_INFERENCE,
	PMUPIPE_KNOWN_WORKLOAD_EXECUTION,
	PMUPIPE_KNOWN_START_OF_LIFE,
	PMUPIPE_KNOWN_END_OF_LIFE,
	PMUPIPE_NR_KNOWN_LABELS
};

extern const char *const pmupipe_known_labels[PMUPIPE_NR_KNOWN_LABELS];

/* The static GUIDs of these texts are the two event classes. */
#define PMUPIPE_START_CLASS_TEXT	"ARMNN_PROFILING_SOL"
#define PMUPIPE_END_CLASS_TEXT		"ARMNN_PROFILING_EOL"

/* Our own type of entity, beside Arm NN's. */
#define PMUPIPE_SPAN_TYPE_TEXT		"span"

/* What we write. Others may use 8. */
#define PMUPIPE_THREAD_ID_BYTES		4

/* Arm NN's static GUID, as built with 64-bit libstdc++. Readers match labels by text. */
uint64_t pmupipe_hash_guid(const char *text);

void pmupipe_put_timeline_directory(struct pmupipe_writer *writer);
/* The well-known labels and event classes, as one packet. */
void pmupipe_put_known_labels(struct pmupipe_writer *writer);
void pmupipe_put_message(struct pmupipe_writer *writer, const struct pmupipe_message *message);

/* Returns the size of a thread id, -EBADMSG, or -EPROTONOSUPPORT for the 2019 layout. */
int pmupipe_get_timeline_directory(struct pmupipe_reader *body);
/* False at the end of @body, which has failed if the rest of it is unreadable. */
bool pmupipe_get_message(struct pmupipe_reader *body, unsigned int thread_id_bytes,
			 struct pmupipe_message *message);

#endif
