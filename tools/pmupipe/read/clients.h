/* SPDX-License-Identifier: MIT */
/*
 * A client's packets come late and in no order, and a span is written only at its end. So all
 * are decoded first, as the file has them, and their records are sorted.
 */
#ifndef READ_CLIENTS_H
#define READ_CLIENTS_H

#include <sys/queue.h>

#include "capture.h"
#include "codec/spans.h"
#include "codec/timeline.h"
#include "open_spans.h"
#include "reader.h"
#include "sorter.h"

/* Starts as all zero but for the first two. */
struct clients {
	struct reader *reader;
	struct capture *capture;
	struct pmupipe_chunk_clock clock;	/* the latest */
	uint64_t nr_records;
	struct sorter values;

	struct map paths;
	struct buffer path_key;
	struct map units;			/* by their text */
	struct map network_shapes;		/* numbers the networks of all timelines */
	struct map threads;
	struct span_thread *last_thread;
	struct sorter spans;
	struct heap open_spans;			/* by their end */
	uint64_t nr_begun;
};

/* The spans of a thread, or of a whole timeline, that are open now: the latest first. */
LIST_HEAD(span_stack, ordered_span);

/* The maps are by GUID. What has ended is forgotten, so that they stay small. */
struct timeline_graph {
	struct clients *clients;
	struct map labels;
	struct map entities;
	struct map events;		/* that wait to be given to an entity */
	uint64_t latest_ns;		/* of any event */
	struct span *unfinished;	/* that have been forgotten */
	size_t nr_unfinished;
	struct span_stack open;
};

struct client_decoder {
	struct client client;	/* first, to get from one to the other */
	struct clients *clients;
	struct peer *peer;
	struct map counters;	/* by uid */
	struct timeline_graph graph;
	struct map rings;	/* of spans, by number */
	struct map paths;	/* by id, of all rings */
	struct open_spans open;
	struct map values;	/* whose runs have not come yet, by their start */
};

/* Decodes all that a file holds, or what is new of a live source. */
void clients_load(struct clients *clients);
void clients_free(struct clients *clients);
/* What to add to a client's timestamp, modulo 2^64. */
uint64_t client_to_raw_ns(const struct client_decoder *decoder);

/* These take the body of a packet, and fail it if it is malformed. */
void counters_declare(struct client_decoder *decoder, struct pmupipe_reader *directory);
void counters_add(struct client_decoder *decoder, struct pmupipe_packet *packet);
void timeline_graph_add(struct client_decoder *decoder, struct pmupipe_reader *messages);
void span_rings_add(struct client_decoder *decoder, struct pmupipe_reader *body);
/* After the last packet: these queue what has begun but not ended, and free the rest. */
void timeline_graph_finish(struct client_decoder *decoder);
void span_rings_finish(struct client_decoder *decoder);

/* Keeps a value until its run comes, and then gives it to @span, which frees it. */
bool span_values_add(struct client_decoder *decoder, uint32_t tid,
		     const struct pmupipe_span_value *record);
void span_values_take(struct client_decoder *decoder, const struct pmupipe_span_run *run,
		      struct span *span);
void span_values_free(struct client_decoder *decoder);

/* In the sorter of values. */
struct queued_value {
	struct heap_key key;
	struct counter_value value;
};

/* Adds it if it is new. @parent may be NULL, and @name is valid UTF-8. */
struct span_path *span_path_get(struct clients *clients, const struct span_path *parent,
				enum span_kind kind, const char *name);
/* The same for the name, kind, type and shape of @like. The last two may be NULL. */
struct span_path *span_path_get_like(struct clients *clients, const struct span_path *like);
/*
 * Takes a span whose times are of the client's clock, and whose counts may be NULL. On a timeline,
 * its link is its own GUID and its parent's id is that of its owner.
 */
void span_queue_add(struct client_decoder *decoder, const struct span *span);
void span_queue_init(struct clients *clients);
/* These deliver the earliest in @spans, and in @open_spans. */
void span_queue_begin(struct clients *clients, const struct record_handler *handler);
void span_queue_end(struct clients *clients, const struct record_handler *handler);

#endif
