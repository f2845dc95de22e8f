/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUPIPE_WRITER_H
#define PMUPIPE_WRITER_H

#include "counters.h"
#include "pmupipe_packet.h"
#include "ring.h"

#define PMUPIPE_NR_GAP_CAUSES	(PMUPIPE_GAP_IDLE + 1)

/* No event is both counted and waiting. */
#define STATE_MAX	(sizeof(struct pmupipe_pkt_state) + sizeof(struct pmupipe_pkt_waiting) + \
			 PMUPIPE_MAX_EVENTS * sizeof(u16))
#define BACKLOG_MAX	(2 * STATE_MAX + PMUPIPE_NR_GAP_CAUSES * sizeof(struct pmupipe_pkt_gap) + \
			 sizeof(struct pmupipe_pkt_switch_gap))
/* No other packet is longer than a switch, but for the addresses of a stack. */
#define TICK_MAX	(BACKLOG_MAX + sizeof(struct pmupipe_pkt_sched) + \
			 PMUPIPE_MAX_EVENTS * sizeof(struct pmupipe_pkt_wide_pair))
/* The last state lists no event. */
#define CLOSE_MAX	(TICK_MAX + sizeof(struct pmupipe_pkt_state))

/*
 * Ticks leave this much free. With the reader stopped, the writer can still
 * be closed, opened for another selection, and closed again.
 */
#define HEADROOM	(CLOSE_MAX + STATE_MAX + CLOSE_MAX)

/* Pairs are copied this many bytes at a time. */
#define PAIRS_STRIDE	32

static_assert(sizeof_field(struct pmupipe_counters, pairs) % PAIRS_STRIDE == 0);

struct pmupipe_state {
	u64 timestamp_ns;
	u64 counted;
	u64 waiting;
	enum pmupipe_state_reason reason;
};

struct pmupipe_ids {
	u32 pid;
	u32 tid;
};

/* What a switch says, as in &struct pmupipe_pkt_sched. */
struct pmupipe_switch {
	struct pmupipe_ids next;
	u32 migrations;
	u32 run_delay;
};

/*
 * Writes one CPU's packets, and holds back what a full ring has no room for.
 * Its caller is the ring's one writer. Timestamps are CLOCK_MONOTONIC_RAW.
 */
struct pmupipe_writer {
	struct pmupipe_ring *ring;
	struct pmupipe_counters *counters;	/* NULL while closed */
	/* Until this head, a packet has room, wakes nobody, and needs no other before it. */
	u64 clear_until;
	u64 period_ns;
	u32 generation;
	bool has_states;	/* PMUPIPE_SWITCHES_STATES, which decides the next two */
	u16 stack_bytes;	/* of the last stack, for the throttle */
	u32 switch_type;
	u32 switch_bytes;	/* before the pairs */

	bool backlog;		/* any of the following is waiting */
	unsigned int nr_states;
	struct pmupipe_state states[2];
	u64 gaps[PMUPIPE_NR_GAP_CAUSES];
	u64 lost_records;	/* of switches and tasks */

	bool owes_switch;	/* since such a loss, no packet has said who runs */

	u64 total_samples;
	u64 total_gaps[PMUPIPE_NR_GAP_CAUSES];
};

void pmupipe_writer_set_states(struct pmupipe_writer *writer, bool has_states);
bool pmupipe_writer_can_open(struct pmupipe_writer *writer);
void pmupipe_writer_open(struct pmupipe_writer *writer, u64 timestamp_ns);
bool pmupipe_writer_mark(struct pmupipe_writer *writer, u64 timestamp_ns);
void pmupipe_writer_close(struct pmupipe_writer *writer, u64 timestamp_ns,
			  bool last_sample, enum pmupipe_state_reason reason);
void pmupipe_writer_sample(struct pmupipe_writer *writer, u64 timestamp_ns);
void pmupipe_writer_ip(struct pmupipe_writer *writer, u64 timestamp_ns, u64 ip);
void pmupipe_writer_stack(struct pmupipe_writer *writer, u64 timestamp_ns, u64 ip);
void pmupipe_writer_gap(struct pmupipe_writer *writer, enum pmupipe_gap_cause cause,
			u64 ticks);
void pmupipe_writer_state(struct pmupipe_writer *writer, u64 timestamp_ns,
			  enum pmupipe_state_reason reason);
bool pmupipe_writer_has_room(struct pmupipe_writer *writer);
void pmupipe_writer_switch(struct pmupipe_writer *writer, u64 timestamp_ns,
			   struct pmupipe_switch change, enum pmupipe_departure prev_state);
bool pmupipe_writer_task(struct pmupipe_writer *writer, const struct pmupipe_pkt_task *task,
			 u64 cgroup_id);
void pmupipe_writer_faults(struct pmupipe_writer *writer, u64 timestamp_ns, u64 minor, u64 major);

/* The rest is inline, because calls would be a fifth of the cost of a switch. */

/* Whether a packet can be written at once, with the pairs that the last reading left. */
static __always_inline bool pmupipe_writer_is_clear(const struct pmupipe_writer *writer)
{
	return (s64)(writer->ring->head - writer->clear_until) < 0 &&
	       pmupipe_counters_pairs_ready(writer->counters);
}

/* Completes the packet of a writer that is clear. Its other fields end at @offset. */
static __always_inline void pmupipe_writer_publish(struct pmupipe_writer *writer, void *packet,
						   u32 type, u32 offset)
{
	struct pmupipe_ring *ring = writer->ring;
	const void *from = writer->counters->pairs;
	u32 pair_bytes = writer->counters->pair_bytes, bytes = offset + pair_bytes, at;
	void *to = packet + offset;

	*(struct pmupipe_pkt_header *)packet = (struct pmupipe_pkt_header) {
		type, bytes - sizeof(struct pmupipe_pkt_header),
	};
	/* The last stride runs on into the headroom, which nobody reads. */
	memcpy(to, from, PAIRS_STRIDE);
	for (at = PAIRS_STRIDE; unlikely(at < pair_bytes); at += PAIRS_STRIDE)
		memcpy(to + at, from + at, PAIRS_STRIDE);
	pmupipe_ring_publish(ring, bytes);
}

/* For a writer that is clear. Without @has_ip, the pairs cover @ip. */
static __always_inline void pmupipe_writer_ready_sample(struct pmupipe_writer *writer,
							u64 timestamp_ns, bool has_ip, u64 ip)
{
	struct pmupipe_pkt_ip *packet = pmupipe_ring_cursor(writer->ring);

	packet->timestamp_ns = timestamp_ns;
	packet->ip = ip;
	pmupipe_counters_chain_sent(writer->counters);
	writer->total_samples++;
	pmupipe_writer_publish(writer, packet, has_ip ? PMUPIPE_PKT_IP : PMUPIPE_PKT_SAMPLE,
			       has_ip ? sizeof(*packet) : sizeof(struct pmupipe_pkt_sample));
}

/* Without states, the pairs cover the run delay. */
static __always_inline void *pmupipe_writer_begin_switch(struct pmupipe_writer *writer,
							 u64 timestamp_ns,
							 struct pmupipe_switch change,
							 enum pmupipe_departure prev_state)
{
	struct pmupipe_pkt_sched *packet = pmupipe_ring_cursor(writer->ring);

	packet->change.timestamp_ns = timestamp_ns;
	packet->change.pid = change.next.pid;
	packet->change.tid = change.next.tid;
	packet->change.migrations = change.migrations;
	packet->change.departure = prev_state;
	packet->run_delay = change.run_delay;
	return packet;
}

/* For a writer that is clear. */
static __always_inline void pmupipe_writer_ready_switch(struct pmupipe_writer *writer,
							u64 timestamp_ns,
							struct pmupipe_switch change,
							enum pmupipe_departure prev_state)
{
	void *packet = pmupipe_writer_begin_switch(writer, timestamp_ns, change, prev_state);

	pmupipe_writer_publish(writer, packet, writer->switch_type, writer->switch_bytes);
}

#endif
