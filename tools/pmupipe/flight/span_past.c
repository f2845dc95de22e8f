// SPDX-License-Identifier: MIT
#include "codec/spans.h"
#include "span_past.h"
#include "util/tree.h"

/* Past this, the runs of further paths count as dropped. */
#define MAX_ANNOUNCEMENT_BYTES	(4U << 20)

struct ring_past {
	uint64_t number;
	struct buffer announcements;	/* of its present thread */
	uint64_t forgotten_until_ns;	/* when the last run that is not kept ended */
	uint64_t left_out_until_ns;	/* the same for the capture that is being written */
};

static struct ring_past *begin(struct span_past *past, struct pmupipe_reader *body, uint64_t *drops)
{
	struct ring_past *ring = tree_get(&past->rings, pmupipe_get_u32(body), sizeof(*ring));

	pmupipe_get_u32(body);
	*drops = pmupipe_get_u64(body);
	return ring;
}

void span_past_add(struct span_past *past, struct pmupipe_reader body)
{
	struct ring_past *ring = begin(past, &body, &past->drops);
	struct pmupipe_packet packet;
	struct pmupipe_span_run run;

	while (pmupipe_get_packet(&body, &packet)) {
		if (packet.type == PMUPIPE_PKT_SPAN_THREAD)
			ring->announcements.used = 0;
		if (packet.type == PMUPIPE_PKT_SPAN_RUN && pmupipe_get_span_run(&packet.body, &run))
			ring->forgotten_until_ns = run.end_ns;
		else if ((packet.type == PMUPIPE_PKT_SPAN_THREAD ||
			  packet.type == PMUPIPE_PKT_SPAN_PATH) &&
			 ring->announcements.used < MAX_ANNOUNCEMENT_BYTES)
			buffer_add(&ring->announcements, pmupipe_packet_start(&packet),
				   pmupipe_packet_bytes(&packet));
	}
}

/* Returns where the packet is, for end_packet(). */
static size_t begin_packet(struct buffer *out, const struct ring_past *ring, uint64_t drops)
{
	const struct pmupipe_pkt_spans spans = { { PMUPIPE_PKT_SPANS }, ring->number, 0, drops };

	buffer_add(out, &spans, sizeof(spans));
	return out->used - sizeof(spans);
}

static void end_packet(struct buffer *out, size_t at)
{
	struct pmupipe_pkt_header *header = (void *)(out->data + at);

	header->length = out->used - at - sizeof(*header);
}

static void announce_ring(void *member, void *out)
{
	struct ring_past *ring = member;
	size_t at;

	ring->left_out_until_ns = ring->forgotten_until_ns;
	if (!ring->announcements.used)
		return;
	at = begin_packet(out, ring, 0);
	buffer_add(out, ring->announcements.data, ring->announcements.used);
	end_packet(out, at);
}

void span_past_announce(struct span_past *past, struct buffer *out)
{
	tree_for_each(past->rings, announce_ring, out);
}

void span_past_select(struct span_past *past, struct buffer *out, struct pmupipe_reader body,
		      struct window window)
{
	const size_t flags_at = PMUPIPE_PKT_HEADER_BYTES + offsetof(struct pmupipe_span_run, flags);
	uint64_t drops;
	struct ring_past *ring = begin(past, &body, &drops);
	size_t at = begin_packet(out, ring, drops - MIN(drops, past->drops));
	struct pmupipe_packet packet;
	struct pmupipe_span_run run;

	while (pmupipe_get_packet(&body, &packet)) {
		struct pmupipe_reader fields = packet.body;
		bool is_run = packet.type == PMUPIPE_PKT_SPAN_RUN &&
			      pmupipe_get_span_run(&fields, &run);
		size_t copy = out->used;

		if (is_run && run.end_ns < window.from_ns)
			ring->left_out_until_ns = run.end_ns;
		if (is_run && (run.end_ns < window.from_ns || run.end_ns > window.to_ns))
			continue;
		buffer_add(out, pmupipe_packet_start(&packet), pmupipe_packet_bytes(&packet));
		if (is_run && run.start_ns < ring->left_out_until_ns)
			out->data[copy + flags_at] |= PMUPIPE_RUN_CUT;
	}
	end_packet(out, at);
}

static void free_ring(void *ring)
{
	free(((struct ring_past *)ring)->announcements.data);
	free(ring);
}

void span_past_free(struct span_past *past)
{
	tdestroy(past->rings, free_ring);
}
