/* SPDX-License-Identifier: MIT */
/* The private packets that carry spans: see Documentation/capture-format.md. */
#ifndef PMUPIPE_CODEC_SPANS_H
#define PMUPIPE_CODEC_SPANS_H

#include "events.h"
#include "packet.h"

/* From the recorder, which thereby says that it reads the arena: the setup, as text. */
#define PMUPIPE_PKT_SPAN_SETUP	PMUPIPE_PKT_TYPE(PMUPIPE_FAMILY_PRIVATE, 66)
/* In a capture: what one ring held. */
#define PMUPIPE_PKT_SPANS	PMUPIPE_PKT_TYPE(PMUPIPE_FAMILY_PRIVATE, 67)
/* In a ring, each padded with zeros to a multiple of 8 bytes. */
#define PMUPIPE_PKT_SPAN_THREAD	PMUPIPE_PKT_TYPE(PMUPIPE_FAMILY_PRIVATE, 68)
#define PMUPIPE_PKT_SPAN_PATH	PMUPIPE_PKT_TYPE(PMUPIPE_FAMILY_PRIVATE, 69)
#define PMUPIPE_PKT_SPAN_RUN	PMUPIPE_PKT_TYPE(PMUPIPE_FAMILY_PRIVATE, 70)
/* A call of pmupipe_trigger(): a u64 timestamp, and the reason. */
#define PMUPIPE_PKT_TRIGGER	PMUPIPE_PKT_TYPE(PMUPIPE_FAMILY_PRIVATE, 71)

/* The setup again, for a launched command, whose first span cannot wait for an answer. */
#define PMUPIPE_SETUP_VARIABLE	"PMUPIPE_SPAN_SETUP"

#define PMUPIPE_MAX_SPAN_PATHS		(1U << 18)
#define PMUPIPE_MAX_SPAN_DEPTH		1000
#define PMUPIPE_MAX_SPAN_NAME_BYTES	1000
#define PMUPIPE_MAX_SPAN_PACKET_BYTES	8192

/* How a thread reads its counters. */
enum pmupipe_span_way {
	PMUPIPE_WAY_NONE = 0,
	PMUPIPE_WAY_DIRECT = 1,
	PMUPIPE_WAY_MODULE = 2,
};

/* Why not directly. */
enum pmupipe_span_obstacle {
	PMUPIPE_OBSTACLE_NONE = 0,
	PMUPIPE_OBSTACLE_CHOICE = 1,
	PMUPIPE_OBSTACLE_USER_ACCESS = 2,
	PMUPIPE_OBSTACLE_CORE_TYPES = 3,
	PMUPIPE_OBSTACLE_PERMISSION = 4,
	PMUPIPE_OBSTACLE_COUNTERS = 5,
	PMUPIPE_OBSTACLE_NO_PMU = 6,
};

struct pmupipe_span_setup {
	unsigned int ways;	/* those allowed, ORed */
	int fd;			/* the inherited descriptor for the module's way, or -1 */
	uint64_t countable;	/* a bit for each event that the cores have */
	struct pmupipe_event_list events;
};

#define PMUPIPE_SETUP_TEXT_BYTES	(64 + PMUPIPE_MAX_EVENTS * (PMUPIPE_EVENT_NAME_BYTES + 24))

void pmupipe_format_span_setup(char text[PMUPIPE_SETUP_TEXT_BYTES],
			       const struct pmupipe_span_setup *setup);
/* Text that is no setup gives one without events. */
void pmupipe_parse_span_setup(const char *text, struct pmupipe_span_setup *setup);

/* The ring's packets follow. */
struct pmupipe_pkt_spans {
	struct pmupipe_pkt_header header;
	uint32_t ring;
	uint32_t reserved;
	uint64_t drops;		/* of the whole client, so far */
};

/* Begins a thread's part of a ring. The paths of earlier parts are then unknown. */
struct pmupipe_span_thread {
	uint32_t tid;
	uint32_t way;
	uint32_t obstacle;
	uint32_t nr_events;
	const char *events[PMUPIPE_MAX_EVENTS];
};

/* A name within its parent's path, declared before its first use. Id 0 is the root. */
struct pmupipe_span_path {
	uint32_t id;
	uint32_t parent;
	const char *name;
	const char *backend;	/* or "" */
};

/* The thread worked for another's span. @link is the path that was open on it before. */
#define PMUPIPE_RUN_ADOPTED	(1U << 0)
#define PMUPIPE_RUN_LINKED	(1U << 1)
/* Set by a flight recorder: some of the runs within it are not in the capture. */
#define PMUPIPE_RUN_CUT		(1U << 2)

/*
 * Written when a span ends, so children come first. Its packet has @counted and
 * the thread's @counts only if it was counted, and ends with @link only if linked.
 */
struct pmupipe_span_run {
	uint32_t path;
	uint32_t flags;
	uint64_t start_ns;
	uint64_t end_ns;
	uint64_t counted;	/* a bit for each event */
	uint64_t counts[PMUPIPE_MAX_EVENTS];
	uint64_t link;		/* a GUID, or 0 */
};

void pmupipe_put_span_thread(struct pmupipe_writer *writer,
			     const struct pmupipe_span_thread *thread);
void pmupipe_put_span_path(struct pmupipe_writer *writer, const struct pmupipe_span_path *path);
void pmupipe_put_trigger(struct pmupipe_writer *writer, uint64_t timestamp_ns, const char *reason);

/* These return false for a malformed body. Strings point into it. */
bool pmupipe_get_span_thread(struct pmupipe_reader *body, struct pmupipe_span_thread *thread);
bool pmupipe_get_span_path(struct pmupipe_reader *body, struct pmupipe_span_path *path);
bool pmupipe_get_span_run(struct pmupipe_reader *body, struct pmupipe_span_run *run);

#endif
