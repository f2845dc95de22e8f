// SPDX-License-Identifier: MIT
#include "codec/span_arena.h"
#include "span_key.h"
#include "span_past.h"
#include "util/map.h"

/* Of a client. Past this, the runs of further paths count as dropped. */
#define MAX_ANNOUNCEMENT_BYTES	(64U << 20)
#define MAX_DETACHED		65536

struct ring_past {
	uint64_t number;
	struct buffer announcements;	/* of its present thread */
	uint64_t forgotten_until_ns;	/* when the last run that is not kept ended */
	uint64_t left_out_until_ns;	/* the same for the capture that is being written */
};

struct detached_past {
	uint64_t key;
	uint64_t start_ns;
	uint32_t path;
	int nr_open;		/* below 0 if it has ended before we heard of it */
	const struct ring_past *ring;
};

static struct ring_past *begin(struct span_past *past, struct pmupipe_reader *body,
			       struct pmupipe_pkt_spans *spans)
{
	spans->ring = pmupipe_get_u32(body) % PMUPIPE_ARENA_RINGS;
	spans->drop_causes = pmupipe_get_u32(body);
	spans->drops = pmupipe_get_u64(body);
	return map_get(&past->rings, spans->ring, sizeof(struct ring_past));
}

/* The two packets of a detached span cancel, whichever comes first. */
static void pair(struct span_past *past, const struct ring_past *ring, uint32_t path,
		 uint64_t start_ns, int change)
{
	uint64_t key = span_key(path, start_ns);
	struct detached_past *span = map_find(&past->detached, key);

	if (!span && map_count(&past->detached) == MAX_DETACHED)
		return;
	if (!span) {
		span = map_get(&past->detached, key, sizeof(*span));
		*span = (struct detached_past) { key, start_ns, path, 0, ring };
	}
	span->nr_open += change;
	if (!span->nr_open)
		map_remove(&past->detached, span);
}

static bool is_run(struct pmupipe_packet packet, struct pmupipe_span_run *run)
{
	return packet.type == PMUPIPE_PKT_SPAN_RUN && pmupipe_get_span_run(&packet.body, run);
}

static bool is_open(struct pmupipe_packet packet, struct pmupipe_span_open *open)
{
	return packet.type == PMUPIPE_PKT_SPAN_OPEN && pmupipe_get_span_open(&packet.body, open);
}

static void add_packet(struct buffer *out, const struct pmupipe_packet *packet)
{
	buffer_add(out, pmupipe_packet_start(packet), pmupipe_packet_bytes(packet));
}

static bool is_announcement(const struct pmupipe_packet *packet)
{
	return packet->type == PMUPIPE_PKT_SPAN_THREAD || packet->type == PMUPIPE_PKT_SPAN_PATH ||
	       packet->type == PMUPIPE_PKT_OVERHEAD || packet->type == PMUPIPE_PKT_CALL_COSTS;
}

void span_past_add(struct span_past *past, struct pmupipe_reader body)
{
	struct pmupipe_pkt_spans spans;
	struct ring_past *ring = begin(past, &body, &spans);
	struct pmupipe_packet packet;
	struct pmupipe_span_open open;
	struct pmupipe_span_run run;

	past->drops = spans.drops;
	while (pmupipe_get_packet(&body, &packet)) {
		if (packet.type == PMUPIPE_PKT_SPAN_THREAD) {
			past->announcement_bytes -= ring->announcements.used;
			free(ring->announcements.data);
			ring->announcements = (struct buffer) {};
		}
		if (is_run(packet, &run)) {
			ring->forgotten_until_ns = run.end_ns;
			if (run.flags & PMUPIPE_RUN_WAS_OPEN)
				pair(past, ring, run.path, run.start_ns, -1);
		} else if (is_open(packet, &open)) {
			if (open.flags == PMUPIPE_OPEN_DETACHED)
				pair(past, ring, open.path, open.start_ns, 1);
		} else if (is_announcement(&packet) &&
			   past->announcement_bytes < MAX_ANNOUNCEMENT_BYTES) {
			past->announcement_bytes += pmupipe_packet_bytes(&packet);
			add_packet(&ring->announcements, &packet);
		}
	}
}

/* Returns where the packet is, for end_packet(). */
static size_t begin_packet(struct buffer *out, struct pmupipe_pkt_spans spans)
{
	spans.header.type = PMUPIPE_PKT_SPANS;
	buffer_add(out, &spans, sizeof(spans));
	return out->used - sizeof(spans);
}

static void end_packet(struct buffer *out, size_t at)
{
	uint32_t length = out->used - at - PMUPIPE_PKT_HEADER_BYTES;

	memcpy(out->data + at + offsetof(struct pmupipe_pkt_header, length), &length,
	       sizeof(length));
}

static void add_open(struct buffer *out, struct pmupipe_span_open open)
{
	const struct pmupipe_pkt_header header = { PMUPIPE_PKT_SPAN_OPEN, sizeof(open) };

	buffer_add(out, &header, sizeof(header));
	buffer_add(out, &open, sizeof(open));
}

static void announce_ring(struct ring_past *ring, struct buffer *out)
{
	size_t at;

	ring->left_out_until_ns = ring->forgotten_until_ns;
	if (!ring->announcements.used)
		return;
	at = begin_packet(out, (struct pmupipe_pkt_spans) { .ring = ring->number });
	buffer_add(out, ring->announcements.data, ring->announcements.used);
	end_packet(out, at);
}

static void announce_detached(const struct detached_past *span, struct buffer *out)
{
	size_t at = begin_packet(out, (struct pmupipe_pkt_spans) { .ring = span->ring->number });

	for (int i = 0; i < MIN(span->nr_open, PMUPIPE_MAX_SPAN_DEPTH); i++)
		add_open(out, (struct pmupipe_span_open) {
			span->path, PMUPIPE_OPEN_DETACHED, span->start_ns, span->start_ns,
		});
	end_packet(out, at);
}

void span_past_announce(struct span_past *past, struct buffer *out)
{
	map_for_each(struct ring_past, ring, &past->rings)
		announce_ring(ring, out);
	map_for_each(struct detached_past, span, &past->detached)
		announce_detached(span, out);
}

static void select_run(struct ring_past *ring, struct buffer *out,
		       const struct pmupipe_packet *packet, const struct pmupipe_span_run *run,
		       struct window window)
{
	const size_t flags_at = PMUPIPE_PKT_HEADER_BYTES + offsetof(struct pmupipe_span_run, flags);
	bool is_early = run->end_ns < window.from_ns;
	size_t copy = out->used;

	if (run->end_ns > window.to_ns) {
		if (run->start_ns <= window.to_ns &&
		    !(run->flags & (PMUPIPE_RUN_ADOPTED | PMUPIPE_RUN_WAS_OPEN)))
			add_open(out, (struct pmupipe_span_open) {
				run->path,
				run->flags & PMUPIPE_RUN_DETACHED ? PMUPIPE_OPEN_DETACHED : 0,
				run->start_ns, window.to_ns,
			});
		return;
	}
	if (is_early)
		ring->left_out_until_ns = run->end_ns;
	/* Without it, a reader would take the span for unfinished. */
	if (is_early && !(run->flags & PMUPIPE_RUN_WAS_OPEN))
		return;
	add_packet(out, packet);
	if (is_early ||
	    (run->start_ns < ring->left_out_until_ns && !(run->flags & PMUPIPE_RUN_DETACHED)))
		out->data[copy + flags_at] |= PMUPIPE_RUN_CUT;
}

static void select_open(struct buffer *out, struct pmupipe_span_open open, struct window window)
{
	/* One whose client ended before the window is not this capture's. */
	if (open.start_ns > window.to_ns || (!open.flags && open.seen_ns < window.from_ns))
		return;
	open.seen_ns = MIN(open.seen_ns, window.to_ns);
	add_open(out, open);
}

void span_past_select(struct span_past *past, struct buffer *out, struct pmupipe_reader body,
		      struct window window)
{
	struct pmupipe_pkt_spans spans;
	struct ring_past *ring = begin(past, &body, &spans);
	struct pmupipe_packet packet;
	struct pmupipe_span_open open;
	struct pmupipe_span_run run;
	size_t at;

	spans.drops -= MIN(spans.drops, past->drops);
	spans.drop_causes = spans.drops ? spans.drop_causes : 0;
	at = begin_packet(out, spans);
	while (pmupipe_get_packet(&body, &packet)) {
		if (is_run(packet, &run))
			select_run(ring, out, &packet, &run, window);
		else if (is_open(packet, &open))
			select_open(out, open, window);
		else
			add_packet(out, &packet);
	}
	end_packet(out, at);
}

void span_past_free(struct span_past *past)
{
	map_for_each(struct ring_past, ring, &past->rings)
		free(ring->announcements.data);
	map_free(&past->rings);
	map_free(&past->detached);
}
