/* SPDX-License-Identifier: MIT */
/* The private packets that carry spans: see Documentation/capture-format.md. */
#ifndef PMUPIPE_CODEC_SPANS_H
#define PMUPIPE_CODEC_SPANS_H

#include "events.h"
#include "packet.h"
#include "span_limits.h"

/* To a client that sent an arena with its metadata: the setup, as text. */
#define PMUPIPE_PKT_SPAN_SETUP	PMUPIPE_PKT_TYPE(PMUPIPE_FAMILY_PRIVATE, 66)
/* In a capture: what one ring held. */
#define PMUPIPE_PKT_SPANS	PMUPIPE_PKT_TYPE(PMUPIPE_FAMILY_PRIVATE, 67)
/* In a ring, each padded with zeros to a multiple of 8 bytes. */
#define PMUPIPE_PKT_SPAN_THREAD	PMUPIPE_PKT_TYPE(PMUPIPE_FAMILY_PRIVATE, 68)
#define PMUPIPE_PKT_SPAN_PATH	PMUPIPE_PKT_TYPE(PMUPIPE_FAMILY_PRIVATE, 69)
#define PMUPIPE_PKT_SPAN_RUN	PMUPIPE_PKT_TYPE(PMUPIPE_FAMILY_PRIVATE, 70)
/* A call of pmupipe_trigger(): a u64 timestamp, and the reason. */
#define PMUPIPE_PKT_TRIGGER	PMUPIPE_PKT_TYPE(PMUPIPE_FAMILY_PRIVATE, 71)
#define PMUPIPE_PKT_SPAN_OPEN	PMUPIPE_PKT_TYPE(PMUPIPE_FAMILY_PRIVATE, 72)
#define PMUPIPE_PKT_OVERHEAD	PMUPIPE_PKT_TYPE(PMUPIPE_FAMILY_PRIVATE, 73)
/* For the recorder alone, before a thread's packet: a u64, its id in an outer namespace. */
#define PMUPIPE_PKT_PROC_TID	PMUPIPE_PKT_TYPE(PMUPIPE_FAMILY_PRIVATE, 74)
#define PMUPIPE_PKT_SPAN_VALUE	PMUPIPE_PKT_TYPE(PMUPIPE_FAMILY_PRIVATE, 75)
#define PMUPIPE_PKT_CALL_COSTS	PMUPIPE_PKT_TYPE(PMUPIPE_FAMILY_PRIVATE, 76)

/* The setup again, for a launched command, whose first span cannot wait for an answer. */
#define PMUPIPE_SETUP_VARIABLE	"PMUPIPE_SPAN_SETUP"

/* A recorder that rules out the direct way puts its reason above the ways of its setup. */
#define PMUPIPE_OBSTACLE_SHIFT	8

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
	uint32_t drop_causes;	/* PMUPIPE_DROP_*, of the whole client so far; or 0 if unknown */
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
	/* Only a node has the rest: a byte of &enum pmupipe_node_kind, and two texts. */
	uint8_t kind;
	const char *type;
	const char *shape;
};

/* The thread worked for another's span. @link is the path that was open on it before. */
#define PMUPIPE_RUN_ADOPTED	(1U << 0)
#define PMUPIPE_RUN_LINKED	(1U << 1)
/* Set by a flight recorder: some of the runs within it are not in the capture. */
#define PMUPIPE_RUN_CUT		(1U << 2)
/*
 * It ended out of order or on another thread, and may be in any ring. It has no counts,
 * brings its own @nested_ns and @tid, and is no part of what its parent has nested.
 */
#define PMUPIPE_RUN_DETACHED	(1U << 3)
/* It ends the detached open span of the same path and start, which may be read after it. */
#define PMUPIPE_RUN_WAS_OPEN	(1U << 4)
#define PMUPIPE_RUN_ENTRY_SHIFT	8
#define PMUPIPE_RUN_ENTRY(flags)	((flags) >> PMUPIPE_RUN_ENTRY_SHIFT & 7)

/* The ways through the library at a span's beginning, which differ in length. */
enum pmupipe_span_entry {
	PMUPIPE_ENTRY_SITE = 0,		/* the macro, under its first parent */
	PMUPIPE_ENTRY_OTHER_PARENT = 1,	/* the macro, under another */
	PMUPIPE_ENTRY_TEXT = 2,
	PMUPIPE_ENTRY_INTERNED = 3,
	PMUPIPE_ENTRY_LINKED = 4,
	PMUPIPE_ENTRY_ADOPTED = 5,
	PMUPIPE_NR_ENTRIES,
	/* By pmupipe_span_next(), all of which is inside the span that it begins. */
	PMUPIPE_ENTRY_NEXT = PMUPIPE_NR_ENTRIES,
	PMUPIPE_ENTRY_NEXT_ADOPTED,
};

/*
 * Written when a span ends, so children come first. Its packet has @counted and
 * the thread's @counts only if it was counted, and ends with @link only if linked.
 * A detached one has a @counted of 0, and then @nested_ns and @tid, as two u64.
 */
struct pmupipe_span_run {
	uint32_t path;
	uint32_t flags;
	uint64_t start_ns;
	uint64_t end_ns;
	uint64_t counted;	/* a bit for each event */
	uint64_t counts[PMUPIPE_MAX_EVENTS];
	uint64_t link;		/* a GUID, or 0 */
	uint64_t nested_ns;
	uint64_t tid;		/* of the thread that began it */
};

/* Comes before the run with that path and start. A detached run may have another path by then. */
struct pmupipe_span_value {
	uint64_t start_ns;
	uint64_t amount;
	uint32_t path;
	char unit[PMUPIPE_MAX_UNIT_BYTES];	/* padded with zeros, and not terminated if full */
};

/* It has left its thread's stack of open spans. What was nested in @left_path is its own. */
#define PMUPIPE_OPEN_DETACHED	(1U << 0)
/* With that: it is not open, since another thread has ended it. Only @left_path counts. */
#define PMUPIPE_OPEN_ENDED	(1U << 1)

/*
 * A span of the ring's thread that had not ended at @seen_ns. Without flags, the recorder
 * found it when it last looked: disregard it if a run of the ring, neither detached nor
 * adopted, has the same path and a start that is no earlier.
 */
struct pmupipe_span_open {
	uint32_t path;
	uint32_t flags;
	uint64_t start_ns;
	uint64_t seen_ns;
	uint32_t left_path;
	uint32_t reserved;
};

/*
 * What the library itself adds to one of a thread's events, as measured in the program.
 * The packet follows the thread's, and has one for each event that counts instructions.
 */
struct pmupipe_span_overhead {
	uint32_t event;				/* its index among the thread's */
	uint32_t inside;			/* to a span's own count */
	uint32_t around[PMUPIPE_NR_ENTRIES];	/* to each enclosing span's, @inside included */
	uint32_t per_name_byte;			/* more for PMUPIPE_ENTRY_TEXT */
	uint32_t once;				/* to measure all this, if this thread did */
};

/* The same for the calls within a span, in a packet that follows that one. */
struct pmupipe_call_costs {
	uint32_t event;
	uint32_t next[2];	/* from PMUPIPE_ENTRY_NEXT on */
	uint32_t value;
};

void pmupipe_put_span_thread(struct pmupipe_writer *writer,
			     const struct pmupipe_span_thread *thread);
void pmupipe_put_span_path(struct pmupipe_writer *writer, const struct pmupipe_span_path *path);
void pmupipe_put_trigger(struct pmupipe_writer *writer, uint64_t timestamp_ns, const char *reason);
void pmupipe_put_overheads(struct pmupipe_writer *writer,
			   const struct pmupipe_span_overhead *overheads,
			   const struct pmupipe_call_costs *costs, size_t nr);

/* These return false for a malformed body. Strings point into it. */
bool pmupipe_get_span_thread(struct pmupipe_reader *body, struct pmupipe_span_thread *thread);
bool pmupipe_get_span_path(struct pmupipe_reader *body, struct pmupipe_span_path *path);
bool pmupipe_get_span_run(struct pmupipe_reader *body, struct pmupipe_span_run *run);
bool pmupipe_get_span_open(struct pmupipe_reader *body, struct pmupipe_span_open *open);
bool pmupipe_get_span_value(struct pmupipe_reader *body, struct pmupipe_span_value *value);
/* The next one of its packet. False at the end, too. */
bool pmupipe_get_call_costs(struct pmupipe_reader *body, struct pmupipe_call_costs *costs);
bool pmupipe_get_overhead(struct pmupipe_reader *body, struct pmupipe_span_overhead *overhead);

#endif
