// SPDX-License-Identifier: MIT
#include <sys/param.h>

#include "coalesce.h"

/* A stretch is at most this fraction of its ring so far, so a short capture keeps its detail. */
#define DETAIL		256
/* Counts of under one in this many nanoseconds are all alike: the CPU is as good as idle. */
#define IDLE_NS		16

struct narrow_sample {
	struct pmupipe_pkt_sample head;
	struct pmupipe_pkt_pair pairs[];
} __attribute__((packed));

struct pattern {
	const struct narrow_sample *first;
	size_t nr_pairs;
	size_t pace_pair;
	uint64_t least_pace;
	uint64_t most_pace;
	uint64_t longest_ns;
	uint64_t until_ns;
};

static struct pattern pattern_of(const struct stretch *stretch, const struct capture *capture,
				 const struct item *item)
{
	const struct pmupipe_sample *sample = &item->ring.sample;
	struct pattern pattern = {
		(const void *)(item->ring.packet.body.data - PMUPIPE_PKT_HEADER_BYTES),
		pmupipe_left(&item->ring.packet.body) / sizeof(struct pmupipe_pkt_pair),
		.most_pace = UINT32_MAX, .longest_ns = item->period_ns + stretch->tolerance_ns,
		.until_ns = UINT64_MAX,
	};

	for (size_t i = 0; i < ARRAY_SIZE(stretch->edges_ns); i++)
		if (stretch->edges_ns[i] > sample->timestamp_ns - sample->interval_ns)
			pattern.until_ns = MIN(pattern.until_ns, stretch->edges_ns[i]);
	for (size_t i = 0; stretch->pace_event != NO_EVENT && i < pattern.nr_pairs; i++) {
		uint64_t pace = pattern.first->pairs[i].delta, idle = item->period_ns / IDLE_NS;

		if (pattern.first->pairs[i].uid !=
		    capture->description.events[stretch->pace_event].uid + sample->cpu)
			continue;
		pattern.pace_pair = i;
		pattern.least_pace = pace < idle ? 0 : pace / 2;
		pattern.most_pace = pace < idle ? idle : 2 * pace;
	}
	return pattern;
}

static bool follows(const struct pattern *pattern, const struct narrow_sample *next,
		    uint64_t since_ns)
{
	uint32_t pace = next->pairs[pattern->pace_pair].delta;

	for (size_t i = 0; i < pattern->nr_pairs; i++)
		if (next->pairs[i].uid != pattern->first->pairs[i].uid)
			return false;
	return next->head.header.type == PMUPIPE_PKT_SAMPLE &&
	       next->head.header.length == pattern->first->head.header.length &&
	       pace >= pattern->least_pace && pace <= pattern->most_pace &&
	       since_ns < pattern->until_ns && next->head.timestamp_ns >= since_ns &&
	       next->head.timestamp_ns - since_ns < pattern->longest_ns;
}

static void add_up(struct stretch *stretch, const struct pattern *pattern, size_t nr, size_t bytes)
{
	for (size_t i = 0; i < pattern->nr_pairs; i++) {
		const void *pair = &pattern->first->pairs[i];
		uint64_t sum = 0;

		for (size_t sample = 0; sample < nr; sample++, pair += bytes)
			sum += ((const struct pmupipe_pkt_pair *)pair)->delta;
		stretch->pairs[i] = (struct pmupipe_pkt_wide_pair) { pattern->first->pairs[i].uid,
								    sum };
	}
}

void stretch_extend(struct stretch *stretch, struct capture *capture, struct item *item)
{
	struct pmupipe_sample *sample = &item->ring.sample;
	const void *next = capture->unread.data;
	struct ring_source *ring;
	struct pattern pattern;
	size_t bytes, most, nr;
	uint64_t end_ns;

	if (item->kind != ITEM_RING || item->ring.packet.type != PMUPIPE_PKT_SAMPLE ||
	    item->ring.turns)
		return;
	pattern = pattern_of(stretch, capture, item);
	if (!pattern.nr_pairs || pattern.nr_pairs > ARRAY_SIZE(stretch->pairs) ||
	    !sample->interval_ns || sample->interval_ns >= pattern.longest_ns)
		return;

	ring = capture->rings[sample->cpu];
	bytes = PMUPIPE_PKT_HEADER_BYTES + item->ring.packet.body.size;
	ring->nr_samples++;
	most = MIN(MAX_STRETCH, ring->nr_samples / DETAIL);
	end_ns = sample->timestamp_ns;
	most = MIN(most, 1 + pmupipe_left(&capture->unread) / bytes);
	next += capture->unread.at;
	for (nr = 1; nr < most && follows(&pattern, next, end_ns); nr++, next += bytes)
		end_ns = ((const struct narrow_sample *)next)->head.timestamp_ns;
	if (nr == 1)
		return;

	add_up(stretch, &pattern, nr, bytes);
	item->ring.packet = (struct pmupipe_packet) {
		PMUPIPE_PKT_WIDE_SAMPLE,
		{ (const uint8_t *)stretch->pairs, pattern.nr_pairs * sizeof(*stretch->pairs) },
	};
	item->more_samples = nr - 1;
	sample->interval_ns += end_ns - sample->timestamp_ns;
	sample->timestamp_ns = end_ns;
	ring->nr_samples += nr - 1;
	capture->unread.at += (nr - 1) * bytes;
	pmupipe_ring_skip_to(&ring->decoder, end_ns);
}
