// SPDX-License-Identifier: MIT
/* Adds up like samples straight from their packets: most samples hold no surprise. */
#include "rings.h"

/* At most this fraction of a ring so far is coalesced, so a short capture keeps its detail. */
#define DETAIL		256
/* Counts of under one in this many nanoseconds are all alike: the CPU is as good as idle. */
#define IDLE_NS		16

struct pattern {
	const struct pmupipe_pkt_sample *first;
	size_t pace_pair;
	uint64_t least_pace;
	uint64_t pace_range;
	uint64_t longest_ns;
	uint64_t until_ns;
	uint64_t function_start;
	uint64_t function_size;	/* 0 if any program counter will do */
};

static size_t bytes_of(const struct pmupipe_pkt_sample *sample)
{
	return PMUPIPE_PKT_HEADER_BYTES + sample->header.length;
}

static size_t head_bytes_of(const struct pmupipe_pkt_sample *sample)
{
	return sample->header.type == PMUPIPE_PKT_IP ? sizeof(struct pmupipe_pkt_ip) :
						       sizeof(*sample);
}

static const struct pmupipe_pkt_pair *pairs_of(const struct pmupipe_pkt_sample *sample)
{
	return (const void *)((const uint8_t *)sample + head_bytes_of(sample));
}

static size_t nr_pairs_of(const struct pmupipe_pkt_sample *sample)
{
	return (bytes_of(sample) - head_bytes_of(sample)) / sizeof(struct pmupipe_pkt_pair);
}

static const struct pmupipe_pkt_sample *nth_after(const struct pmupipe_pkt_sample *first,
						  size_t nth)
{
	return (const void *)((const uint8_t *)first + nth * bytes_of(first));
}

static struct pattern pattern_of(const struct ring *ring, const struct coalescing *coalescing,
				 const struct pmupipe_pkt_sample *first, size_t nr_pairs)
{
	const struct sample *sample = &ring->sample;
	struct pattern pattern = {
		first, .pace_range = UINT32_MAX,
		.longest_ns = sample->period_ns + coalescing->tolerance_ns, .until_ns = UINT64_MAX,
		ring->names.last.start, sample->depth ? ring->names.last.size : 0,
	};
	const struct pmupipe_pkt_pair *pairs = pairs_of(first);
	uint32_t pace_uid;

	for (size_t i = 0; i < ARRAY_SIZE(coalescing->edges_ns); i++)
		if (coalescing->edges_ns[i] > sample->start_ns)
			pattern.until_ns = MIN(pattern.until_ns, coalescing->edges_ns[i]);
	if (coalescing->pace_event == NO_EVENT)
		return pattern;
	pace_uid = ring->capture->description->events[coalescing->pace_event].uid + sample->cpu;
	while (pattern.pace_pair + 1 < nr_pairs && pairs[pattern.pace_pair].uid != pace_uid)
		pattern.pace_pair++;
	if (pairs[pattern.pace_pair].uid == pace_uid) {
		uint64_t pace = pairs[pattern.pace_pair].delta;
		uint64_t idle = sample->period_ns / IDLE_NS;

		pattern.least_pace = pace < idle ? 0 : pace / 2;
		pattern.pace_range = pace < idle ? idle : 2 * pace - pace / 2;
	}
	return pattern;
}

/* Adds up the samples after the first that follow the pattern. Returns how many, with the first. */
static inline __attribute__((always_inline))
size_t sum_up(const struct pattern *pattern, size_t most, size_t nr_pairs, uint64_t *result)
{
	const struct pmupipe_pkt_sample *first = pattern->first, *next;
	const struct pmupipe_pkt_pair *first_pairs = pairs_of(first), *pairs = first_pairs;
	size_t head_bytes = head_bytes_of(first);
	uint64_t since_ns = first->timestamp_ns, sums[MAX_COALESCED_PAIRS];
	size_t nr;

#pragma GCC unroll 8
	for (size_t i = 0; i < nr_pairs; i++)
		sums[i] = 0;
	for (nr = 1; nr < most; nr++, since_ns = next->timestamp_ns) {
		unsigned int differs;

		next = (const void *)&pairs[nr_pairs];
		pairs = (const void *)((const uint8_t *)next + head_bytes);
		differs = memcmp(next, first, PMUPIPE_PKT_HEADER_BYTES) != 0;
#pragma GCC unroll 8
		for (size_t i = 0; i < nr_pairs; i++)
			differs |= pairs[i].uid ^ first_pairs[i].uid;
		if (pattern->function_size)
			differs |= ((const struct pmupipe_pkt_ip *)next)->ip -
					   pattern->function_start >=
				   pattern->function_size;
		if (differs || since_ns >= pattern->until_ns ||
		    next->timestamp_ns - since_ns >= pattern->longest_ns ||
		    pairs[pattern->pace_pair].delta - pattern->least_pace > pattern->pace_range)
			break;
#pragma GCC unroll 8
		for (size_t i = 0; i < nr_pairs; i++)
			sums[i] += pairs[i].delta;
	}
#pragma GCC unroll 8
	for (size_t i = 0; i < nr_pairs; i++)
		result[i] = sums[i];
	return nr;
}

/* Whether each event counted throughout, or waited throughout, or did neither. */
static bool is_steady(const struct ring *ring)
{
	const struct slice *slice = &ring->slice;
	uint64_t time_ns = slice->end_ns - slice->start_ns;

	if (!slice->is_multiplexed)
		return true;
	for (size_t i = 0; i < ring->capture->description->nr_events; i++) {
		uint64_t known_ns = MAX(slice->events[i].counted_ns, slice->events[i].waiting_ns);

		if (known_ns && known_ns != time_ns)
			return false;
	}
	/* A rotation at the very end would make the next sample another kind. */
	return time_ns && ring->rotated_ns != slice->end_ns;
}

static void add_up(struct ring *ring, const uint64_t *sums, size_t nr_pairs, uint64_t more_ns)
{
	struct event_count *slice = ring->slice.events, *sample = ring->sample.events;
	const struct pmupipe_pkt_pair *pairs = pairs_of(ring->coalesced);
	const struct capture *capture = ring->capture;
	bool is_multiplexed = ring->slice.is_multiplexed;

	for (size_t i = 0, nr = capture->description->nr_events; i < nr; i++) {
		if (is_multiplexed ? slice[i].counted_ns : sample[i].counted_ns) {
			slice[i].counted_ns += more_ns;
			sample[i].counted_ns += more_ns;
		} else if (slice[i].waiting_ns) {
			slice[i].waiting_ns += more_ns;
			sample[i].waiting_ns += more_ns;
		}
	}
	for (size_t i = 0; i < nr_pairs; i++) {
		int index = capture_event(capture, ring->slice.cpu, pairs[i].uid);

		ring->coalesced_events[i] = index;
		if (index == NO_EVENT)
			continue;
		slice[index].count += sums[i];
		slice[index].is_present |= sums[i] != 0;
		sample[index].count += sums[i];
	}
}

void ring_coalesce(struct ring *ring, const struct coalescing *coalescing,
		   const struct pmupipe_packet *packet)
{
	const struct pmupipe_pkt_sample *first = (const void *)pmupipe_packet_start(packet);
	uint64_t interval_ns = ring->sample.end_ns - ring->sample.start_ns, end_ns;
	struct pattern pattern;
	size_t nr_pairs = nr_pairs_of(first), most, nr;
	uint64_t sums[MAX_COALESCED_PAIRS];

	if ((packet->type != PMUPIPE_PKT_SAMPLE && packet->type != PMUPIPE_PKT_IP) ||
	    (ring->sample.depth && (coalescing->keeps_ticks || !ring->sample.began_there)) ||
	    nr_pairs - 1 >= MAX_COALESCED_PAIRS || !interval_ns ||
	    interval_ns >= ring->sample.period_ns + coalescing->tolerance_ns ||
	    !ring->slice_is_due || !is_steady(ring))
		return;
	ring->nr_samples++;
	most = MIN(MAX_COALESCED, ring->nr_samples / DETAIL);
	if (most * bytes_of(first) > pmupipe_left(&ring->unread))
		most = MIN(most, 1 + pmupipe_left(&ring->unread) / bytes_of(first));
	pattern = pattern_of(ring, coalescing, first, nr_pairs);
	/* The usual numbers of events get loops of their own. */
	if (nr_pairs == 4)
		nr = sum_up(&pattern, most, 4, sums);
	else if (nr_pairs == 6)
		nr = sum_up(&pattern, most, 6, sums);
	else
		nr = sum_up(&pattern, most, nr_pairs, sums);
	if (nr == 1)
		return;

	ring->coalesced = first;
	ring->nr_coalesced_pairs = nr_pairs;
	end_ns = nth_after(first, nr - 1)->timestamp_ns;
	add_up(ring, sums, nr_pairs, end_ns - ring->sample.end_ns);
	ring->slice.nr_samples = nr;
	ring->slice.end_ns = end_ns;
	ring->sample.nr_samples = nr;
	ring->sample.end_ns = end_ns;
	ring->due_ns = end_ns;
	ring->next.start_ns = end_ns;
	ring->nr_samples += nr - 1;
	ring->unread.at += (nr - 1) * bytes_of(first);
	pmupipe_ring_skip_to(&ring->decoder, end_ns);
}

/* Returns the sample that a moment falls in, and adds up the @later ones by pair. */
static inline __attribute__((always_inline))
const struct pmupipe_pkt_sample *find_sample(const struct ring *ring, uint64_t time_ns,
					     size_t nr_pairs, uint64_t *later)
{
	const struct pmupipe_pkt_sample *first = ring->coalesced, *previous;
	const struct pmupipe_pkt_sample *sample = nth_after(first, ring->slice.nr_samples - 1);
	size_t head_bytes = head_bytes_of(first), bytes = bytes_of(first);

#pragma GCC unroll 8
	for (size_t i = 0; i < nr_pairs; i++)
		later[i] = 0;
	for (; sample != first; sample = previous) {
		const struct pmupipe_pkt_pair *pairs = (const void *)sample + head_bytes;

		previous = (const void *)sample - bytes;
		if (previous->timestamp_ns <= time_ns)
			break;
#pragma GCC unroll 8
		for (size_t i = 0; i < nr_pairs; i++)
			later[i] += pairs[i].delta;
	}
	return sample;
}

static inline __attribute__((always_inline))
struct slice_part find_part(const struct ring *ring, uint64_t time_ns, size_t nr_pairs,
			    uint64_t *own, uint64_t *left)
{
	uint64_t later[MAX_COALESCED_PAIRS];
	const struct pmupipe_pkt_sample *sample = find_sample(ring, time_ns, nr_pairs, later);
	const struct pmupipe_pkt_sample *previous = (const void *)sample - bytes_of(sample);
	const struct pmupipe_pkt_pair *pairs = pairs_of(sample);
	bool is_first = sample == ring->coalesced;

#pragma GCC unroll 8
	for (size_t i = 0; i < nr_pairs; i++) {
		int index = ring->coalesced_events[i];

		if (index == NO_EVENT)
			continue;
		/* The slice may have only the end of its first sample. */
		own[index] = is_first ? own[index] - later[i] : pairs[i].delta;
		left[index] = own[index] + later[i];
	}
	return (struct slice_part) {
		is_first ? ring->slice.start_ns : previous->timestamp_ns, sample->timestamp_ns,
	};
}

struct slice_part slice_part_at(const struct slice *slice, uint64_t time_ns, uint64_t *own,
				uint64_t *left)
{
	const struct ring *ring = (const struct ring *)slice;

	for (size_t i = 0, nr = ring->capture->description->nr_events; i < nr; i++) {
		own[i] = slice->events[i].count;
		left[i] = slice->events[i].count;
	}
	if (slice->nr_samples == 1)
		return (struct slice_part) { slice->start_ns, slice->end_ns };
	if (ring->nr_coalesced_pairs == 4)
		return find_part(ring, time_ns, 4, own, left);
	return find_part(ring, time_ns, ring->nr_coalesced_pairs, own, left);
}
