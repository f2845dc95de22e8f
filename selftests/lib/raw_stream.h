/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads a ring's packets, and holds every one of them to the ABI's rules. */
#ifndef RAW_STREAM_H
#define RAW_STREAM_H

#include "raw_device.h"

#include "pmupipe_packet.h"

#define NR_GAP_CAUSES	(PMUPIPE_GAP_IDLE + 1)
#define MAX_STATES	512
#define MAX_TIMES	4096

/* Bit n of a mask stands for the event with EVENT_UID(n). */
struct state {
	__u64 timestamp_ns;
	__u64 period_ns;
	__u64 counted;
	__u64 waiting;
	__u32 generation;
	__u32 reason;
	__u64 samples_before;
};

/* What one CPU's ring has said so far. Starts as zeros. */
struct stream {
	__u64 samples;
	__u64 wide_samples;
	__u64 gaps[NR_GAP_CAUSES];
	__u64 totals[PMUPIPE_MAX_EVENTS];
	__u64 named;		/* by any sample */
	__u64 last_named;	/* by the latest */
	__u64 may_name;		/* counted at some time since the latest */
	__u64 timestamp_ns;
	__u64 sample_times_ns[MAX_TIMES];	/* of the first samples */
	struct state now;	/* the latest, of a turn or not */
	__u64 counting_ns[PMUPIPE_MAX_EVENTS];	/* up to that, as is the next */
	__u64 waiting_ns[PMUPIPE_MAX_EVENTS];
	__u64 turn_states;	/* these are too many to keep */
	unsigned int nr_states;
	struct state states[MAX_STATES];
};

static inline unsigned int event_of(__u16 uid, unsigned int cpu)
{
	unsigned int event = uid / UID_STEP - 1;

	REQUIRE(event < PMUPIPE_MAX_EVENTS && uid == EVENT_UID(event) + cpu);
	return event;
}

static inline const struct state *last_state(const struct stream *stream)
{
	REQUIRE(stream->nr_states);
	return &stream->states[stream->nr_states - 1];
}

static inline void read_sample(struct stream *stream, unsigned int cpu,
			       const struct pmupipe_pkt_sample *packet, const void *end)
{
	bool wide = packet->header.type == PMUPIPE_PKT_WIDE_SAMPLE;
	size_t step = wide ? sizeof(struct pmupipe_pkt_wide_pair) : sizeof(struct pmupipe_pkt_pair);
	__u64 counted = stream->now.counted, named = 0, delta_bits = 0;
	const void *next;

	for (next = packet + 1; next < end; next += step) {
		const struct pmupipe_pkt_wide_pair *wide_pair = next;
		const struct pmupipe_pkt_pair *pair = next;
		unsigned int event = event_of(pair->uid, cpu);
		__u64 delta = wide ? wide_pair->delta : pair->delta;

		REQUIRE(!(named >> event & 1));
		named |= 1ULL << event;
		delta_bits |= delta;
		stream->totals[event] += delta;
	}
	REQUIRE(next == end && stream->nr_states);
	REQUIRE(wide == (delta_bits > UINT32_MAX));
	REQUIRE(!(counted & ~named) && !(named & ~stream->may_name));

	if (stream->samples < MAX_TIMES)
		stream->sample_times_ns[stream->samples] = packet->timestamp_ns;
	stream->samples++;
	stream->wide_samples += wide;
	stream->named |= named;
	stream->last_named = named;
	stream->may_name = counted;
}

static inline void read_gap(struct stream *stream, const struct pmupipe_pkt_gap *packet,
			    const void *end)
{
	REQUIRE(packet + 1 == end && packet->cause < NR_GAP_CAUSES && packet->ticks);
	stream->gaps[packet->cause] += packet->ticks;
}

static inline __u64 read_uids(const void *next, const void *end, unsigned int cpu)
{
	__u64 mask = 0;
	__u16 uid;

	for (; next < end; next += sizeof(uid)) {
		memcpy(&uid, next, sizeof(uid));
		mask |= 1ULL << event_of(uid, cpu);
	}
	REQUIRE(next == end);
	return mask;
}

static inline void read_state(struct stream *stream, unsigned int cpu,
			      const struct pmupipe_pkt_state *packet, const void *end)
{
	struct state state = {
		.timestamp_ns = packet->timestamp_ns,
		.period_ns = packet->period_ns,
		.counted = read_uids(packet + 1, end, cpu),
		.generation = packet->generation,
		.reason = packet->reason,
		.samples_before = stream->samples,
	};
	__u64 since_ns = state.timestamp_ns - stream->now.timestamp_ns;

	for (unsigned int event = 0; event < PMUPIPE_MAX_EVENTS; event++) {
		stream->counting_ns[event] += stream->now.counted >> event & 1 ? since_ns : 0;
		stream->waiting_ns[event] += stream->now.waiting >> event & 1 ? since_ns : 0;
	}
	stream->now = state;
	stream->may_name |= state.counted;
	if (state.reason == PMUPIPE_STATE_TURN) {
		stream->turn_states++;
		return;
	}
	REQUIRE(stream->nr_states < MAX_STATES);
	stream->states[stream->nr_states++] = state;
}

static inline void read_waiting(struct stream *stream, unsigned int cpu,
				const struct pmupipe_pkt_waiting *packet, const void *end)
{
	struct state *now = &stream->now;

	REQUIRE(stream->nr_states && packet->timestamp_ns == now->timestamp_ns && !now->waiting);
	now->waiting = read_uids(packet + 1, end, cpu);
	REQUIRE(now->waiting && !(now->waiting & now->counted));
	if (now->reason != PMUPIPE_STATE_TURN)
		stream->states[stream->nr_states - 1].waiting = now->waiting;
}

/* Reads up to the head, but leaves the consumer position alone. */
static inline void peek(struct capture *capture, unsigned int cpu, struct stream *stream)
{
	struct ring *ring = &capture->ring[cpu];
	__u64 head = ring_head(ring);

	REQUIRE(head - ring->tail <= capture->layout.ring_bytes);
	while (ring->tail != head) {
		const void *packet = ring->data + ring->tail % capture->layout.ring_bytes;
		/* Every packet begins like a sample. */
		const struct pmupipe_pkt_sample *start = packet;
		__u64 bytes = sizeof(start->header) + start->header.length;

		REQUIRE(bytes >= sizeof(*start) && bytes <= head - ring->tail);
		REQUIRE(start->timestamp_ns >= stream->timestamp_ns);
		stream->timestamp_ns = start->timestamp_ns;

		switch (start->header.type) {
		case PMUPIPE_PKT_SAMPLE:
		case PMUPIPE_PKT_WIDE_SAMPLE:
			read_sample(stream, cpu, packet, packet + bytes);
			break;
		case PMUPIPE_PKT_GAP:
			read_gap(stream, packet, packet + bytes);
			break;
		case PMUPIPE_PKT_WAITING:
			read_waiting(stream, cpu, packet, packet + bytes);
			break;
		default:
			REQUIRE(start->header.type == PMUPIPE_PKT_STATE);
			read_state(stream, cpu, packet, packet + bytes);
		}
		ring->tail += bytes;
	}
}

static inline void drain(struct capture *capture, unsigned int cpu, struct stream *stream)
{
	peek(capture, cpu, stream);
	ring_set_tail(&capture->ring[cpu], capture->ring[cpu].tail);
}

static inline __u64 missed(const struct stream *stream)
{
	return stream->gaps[PMUPIPE_GAP_LATE] + stream->gaps[PMUPIPE_GAP_THROTTLED] +
	       stream->gaps[PMUPIPE_GAP_PAUSED];
}

static inline __u64 ticks(const struct stream *stream)
{
	return stream->samples + stream->gaps[PMUPIPE_GAP_LOST] + missed(stream) +
	       stream->gaps[PMUPIPE_GAP_IDLE];
}

/* Stops and drains. The packets must then tell the same story as the statistics. */
static inline void finish(struct capture *capture, unsigned int cpu, struct stream *stream)
{
	struct pmupipe_ioc_stats stats;

	capture_stop(capture);
	drain(capture, cpu, stream);
	stats = stats_of(capture, cpu);
	REQUIRE(stream->samples == stats.out_samples);
	REQUIRE(stream->gaps[PMUPIPE_GAP_LOST] == stats.out_lost);
	REQUIRE(stream->gaps[PMUPIPE_GAP_THROTTLED] == stats.out_throttled);
	REQUIRE(missed(stream) == stats.out_missed);
	REQUIRE(stream->gaps[PMUPIPE_GAP_IDLE] == stats.out_idle);
	REQUIRE(ticks(stream) == stats.out_due);
	REQUIRE(!last_state(stream)->counted);
}

/* How long the state packets say that @event was counted. */
static inline __u64 counted_ns(const struct stream *stream, unsigned int event)
{
	__u64 sum = 0;

	for (const struct state *state = stream->states; state < last_state(stream); state++)
		if (state->counted >> event & 1)
			sum += state[1].timestamp_ns - state->timestamp_ns;
	return sum;
}

/* The states' reasons as a string, a letter for each; see the table. */
static inline const char *reasons(const struct stream *stream)
{
	static const char letters[] = {
		[PMUPIPE_STATE_START] = '[',
		[PMUPIPE_STATE_STOP] = ']',
		[PMUPIPE_STATE_RESELECT] = 'r',
		[PMUPIPE_STATE_OFFLINE] = '-',
		[PMUPIPE_STATE_ONLINE] = '+',
		[PMUPIPE_STATE_COUNTERS] = 'c',
	};
	static char text[MAX_STATES + 1];

	for (unsigned int i = 0; i < stream->nr_states; i++) {
		REQUIRE(stream->states[i].reason < sizeof(letters));
		text[i] = letters[stream->states[i].reason];
	}
	text[stream->nr_states] = '\0';
	return text;
}

#endif
