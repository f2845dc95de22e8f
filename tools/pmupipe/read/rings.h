/* SPDX-License-Identifier: MIT */
/* Merges the rings of all CPUs in time order. */
#ifndef READ_RINGS_H
#define READ_RINGS_H

#include <sys/queue.h>

#include "capture.h"
#include "codec/ring_decoder.h"
#include "preloader.h"
#include "reader.h"
#include "util/heap.h"

/* Few cores have more counters. */
#define MAX_COALESCED_PAIRS	32

/* What the slices so far have got of one event, out of the sample that is still to come. */
struct ring_event {
	uint64_t count;
	uint64_t counted_ns;
	uint64_t waiting_ns;
	bool is_dropped;	/* the CPU's last state did not list it */
	uint32_t waiting_share;	/* of PMUPIPE_WHOLE_SHARE, by the last packet of shares */
};

/* A record that falls within the current slice. */
struct ring_notice {
	uint64_t timestamp_ns;
	enum { NOTICE_CPU, NOTICE_TASK, NOTICE_GAP, NOTICE_FAULTS } kind;
	union {
		uint64_t period_ns;
		struct task task;
		struct gap gap;
		struct faults faults;
	};
};

static inline bool needs_software(const struct description *description)
{
	return description->has_software_events || description->is_from_perf;
}

/* One CPU's. Its packets are decoded a slice at a time. */
struct ring {
	struct slice slice;	/* first, for slice_part_at() */
	struct sample sample;
	struct buffer notices;
	size_t delivered_bytes;	/* of those */
	bool slice_is_due;
	bool sample_is_due;
	uint64_t due_ns;	/* of the last packet */

	struct capture *capture;
	size_t core_type;
	struct pmupipe_ring_decoder decoder;
	struct ring_event *events;
	struct slice next;	/* its start, and who has it */
	uint64_t period_ns;	/* as last delivered */
	bool is_announced;
	uint64_t rotated_ns;	/* of the last state */

	bool has_shares;
	uint64_t absent_ns;	/* of the sample that is still to come */
	uint64_t minor_faults;	/* these two wait for their slice */
	uint64_t major_faults;
	uint64_t *software_sums;	/* by event: of the slices since the last sample */
	uint64_t known_ns;	/* of those, with a known owner */
	uint32_t last_tid;	/* of the slice that was last delivered */

	bool wants_functions;
	struct name_cursor names;
	const struct function *last_function;	/* of the last sample, or NULL */

	uint64_t nr_samples;	/* that might have been coalesced so far */
	const struct pmupipe_pkt_sample *coalesced;	/* the first of them, in the payload */
	size_t nr_coalesced_pairs;
	int coalesced_events[MAX_COALESCED_PAIRS];	/* by pair */

	STAILQ_HEAD(, queued_chunk) queue;	/* found while looking for other CPUs' */
	uint64_t loaded_offset;
	uint64_t position;	/* where its next chunk should start */
	struct buffer payload;
	struct pmupipe_reader unread;

	const struct function *stack[PMUPIPE_MAX_STACK_DEPTH + 1];
};

/* Starts as all zero but for the first two. */
struct rings {
	struct capture *capture;
	struct preloader *preloader;	/* or NULL */
	const struct record_handler *handler;
	struct chunk scanned;	/* the last that has been found */
	struct ring *by_cpu[PMUPIPE_MAX_CPUS];
	struct heap heap;
	struct map placements;	/* of threads, by id */
};

/* From the start of a file, or with what is new of a live source. */
void rings_begin(struct rings *rings, const struct record_handler *handler);
/* Delivers the records up to that time. */
void rings_deliver(struct rings *rings, uint64_t until_ns);
/* Both of those for a whole file, with a second thread. False if there is none to be had. */
bool rings_read_ahead(struct rings *rings, const struct record_handler *handler);
void rings_free(struct rings *rings);

/* Takes unread packets up to one that ends a slice, and returns whether there was one. */
bool ring_decode(struct ring *ring, const struct coalescing *coalescing);
/* After packets have gone missing. */
void ring_forget(struct ring *ring);
/* As they are delivered: adds the software events, and the migrations that perf does not tell. */
void software_complete_slice(struct rings *rings, struct ring *ring);
void software_complete_sample(struct ring *ring);
/* Makes the sample that was decoded from @packet stand for the like ones that follow too. */
void ring_coalesce(struct ring *ring, const struct coalescing *coalescing,
		   const struct pmupipe_packet *packet);

#endif
