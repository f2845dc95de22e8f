// SPDX-License-Identifier: GPL-2.0-only
/* Turns readings, gaps, tasks and changes of state into packets. */
#include <linux/build_bug.h>

#include "callchain.h"
#include "writer.h"

/* A ring that is too full for a tick must be past any watermark. */
static_assert(HEADROOM + TICK_MAX <= PMUPIPE_RING_MIN_BYTES / 2);
/* And one part of an overwriting ring must make room for it. */
static_assert(HEADROOM + TICK_MAX <= PMUPIPE_OVERWRITE_MIN_BYTES / PMUPIPE_OVERWRITE_PARTS);

struct packed_uid {
	u16 uid;
} __packed;

static void commit(struct pmupipe_writer *writer, struct pmupipe_pkt_header *header, u32 type,
		   const void *end)
{
	header->type = type;
	header->length = end - (void *)(header + 1);
	pmupipe_ring_commit(writer->ring, end - (void *)header);
}

static void hold_back(struct pmupipe_writer *writer)
{
	writer->backlog = true;
	writer->clear_until = writer->ring->head;
}

/* With no backlog. */
static void look_ahead(struct pmupipe_writer *writer)
{
	if (!writer->owes_switch)
		writer->clear_until = pmupipe_ring_quiet_until(writer->ring, HEADROOM) - TICK_MAX;
}

static void *put_uids(const struct pmupipe_counters *counters, void *to, u64 mask)
{
	struct packed_uid *next = to;

	for (; mask; mask &= mask - 1)
		(next++)->uid = counters->counter[__ffs64(mask)].uid;
	return next;
}

static void write_state(struct pmupipe_writer *writer, const struct pmupipe_state *state)
{
	struct pmupipe_pkt_state *packet = pmupipe_ring_cursor(writer->ring);
	struct pmupipe_pkt_waiting *waiting;

	packet->timestamp_ns = state->timestamp_ns;
	packet->period_ns = writer->period_ns;
	packet->generation = writer->generation;
	packet->reason = state->reason;
	commit(writer, &packet->header, PMUPIPE_PKT_STATE,
	       put_uids(writer->counters, packet + 1, state->counted));
	if (!state->waiting)
		return;

	waiting = pmupipe_ring_cursor(writer->ring);
	waiting->timestamp_ns = state->timestamp_ns;
	commit(writer, &waiting->header, PMUPIPE_PKT_WAITING,
	       put_uids(writer->counters, waiting + 1, state->waiting));
}

static void write_states(struct pmupipe_writer *writer)
{
	unsigned int i;

	for (i = 0; i < writer->nr_states; i++)
		write_state(writer, &writer->states[i]);
	writer->nr_states = 0;
}

static void write_switch_gap(struct pmupipe_writer *writer, u64 timestamp_ns)
{
	struct pmupipe_pkt_switch_gap *packet = pmupipe_ring_cursor(writer->ring);

	packet->timestamp_ns = timestamp_ns;
	packet->records = writer->lost_records;
	commit(writer, &packet->header, PMUPIPE_PKT_SWITCH_GAP, packet + 1);
	writer->lost_records = 0;
}

static noinline void write_backlog(struct pmupipe_writer *writer, u64 timestamp_ns)
{
	struct pmupipe_pkt_gap *packet;
	unsigned int cause;

	write_states(writer);
	for (cause = 0; cause < PMUPIPE_NR_GAP_CAUSES; cause++) {
		if (!writer->gaps[cause])
			continue;
		packet = pmupipe_ring_cursor(writer->ring);
		packet->timestamp_ns = timestamp_ns;
		packet->ticks = writer->gaps[cause];
		packet->cause = cause;
		commit(writer, &packet->header, PMUPIPE_PKT_GAP, packet + 1);
		writer->gaps[cause] = 0;
	}
	if (writer->lost_records)
		write_switch_gap(writer, timestamp_ns);
	writer->backlog = false;
}

/* Writes the unsent deltas at @next, and returns their end. With @send they start anew. */
static void *put_pairs(struct pmupipe_counters *counters, void *next, bool wide, bool send)
{
	u64 todo;

	for (todo = counters->unsent; todo; todo &= todo - 1) {
		struct pmupipe_counter *counter = &counters->counter[__ffs64(todo)];

		if (wide) {
			struct pmupipe_pkt_wide_pair *pair = next;

			pair->uid = counter->uid;
			pair->delta = pmupipe_unsent(counter);
			next = pair + 1;
		} else {
			struct pmupipe_pkt_pair *pair = next;

			pair->uid = counter->uid;
			pair->delta = pmupipe_unsent(counter);
			next = pair + 1;
		}
		if (send)
			counter->sent = counter->seen;
	}
	return next;
}

/* A private type is followed by its wide one. */
static u32 wide_type(u32 type)
{
	return type == PMUPIPE_PKT_SAMPLE ? PMUPIPE_PKT_WIDE_SAMPLE : type + PMUPIPE_PKT_TYPE(0, 1);
}

/* Completes the sample at the cursor, whose other fields end at @pairs. */
static void write_sample(struct pmupipe_writer *writer, u64 timestamp_ns, u32 type, void *pairs)
{
	struct pmupipe_pkt_sample *packet = pmupipe_ring_cursor(writer->ring);
	bool wide = writer->counters->unsent_bits > U32_MAX;
	const void *end = put_pairs(writer->counters, pairs, wide, true);

	packet->timestamp_ns = timestamp_ns;
	writer->counters->unsent = 0;
	writer->counters->unsent_bits = 0;
	writer->total_samples++;
	commit(writer, &packet->header, wide ? wide_type(type) : type, end);
	look_ahead(writer);
}

static void write_plain_sample(struct pmupipe_writer *writer, u64 timestamp_ns)
{
	write_sample(writer, timestamp_ns, PMUPIPE_PKT_SAMPLE,
		     pmupipe_ring_cursor(writer->ring) + sizeof(struct pmupipe_pkt_sample));
}

/* For one more sample, switch or task. */
bool pmupipe_writer_has_room(struct pmupipe_writer *writer)
{
	return pmupipe_ring_has_room(writer->ring, TICK_MAX + HEADROOM);
}

void pmupipe_writer_gap(struct pmupipe_writer *writer, enum pmupipe_gap_cause cause,
			u64 ticks)
{
	writer->gaps[cause] += ticks;
	writer->total_gaps[cause] += ticks;
	hold_back(writer);
}

/* Makes way for a sample, or counts it as lost. */
static noinline bool begin_sample(struct pmupipe_writer *writer, u64 timestamp_ns)
{
	if (!pmupipe_writer_has_room(writer)) {
		pmupipe_writer_gap(writer, PMUPIPE_GAP_LOST, 1);
		return false;
	}
	if (writer->backlog)
		write_backlog(writer, timestamp_ns);
	return true;
}

/* Sends the unsent deltas. If the ring is full they wait for the next sample. */
void pmupipe_writer_sample(struct pmupipe_writer *writer, u64 timestamp_ns)
{
	if (begin_sample(writer, timestamp_ns))
		write_plain_sample(writer, timestamp_ns);
}

/* The same, with a program counter. */
void pmupipe_writer_ip(struct pmupipe_writer *writer, u64 timestamp_ns, u64 ip)
{
	struct pmupipe_pkt_ip *packet;

	if (pmupipe_writer_is_clear(writer)) {
		pmupipe_writer_ready_sample(writer, timestamp_ns, true, ip);
		return;
	}
	if (!begin_sample(writer, timestamp_ns))
		return;
	packet = pmupipe_ring_cursor(writer->ring);
	packet->ip = ip;
	write_sample(writer, timestamp_ns, PMUPIPE_PKT_IP, packet + 1);
}

/* And with the current task's stack, unless the ring is nearly full. */
void pmupipe_writer_stack(struct pmupipe_writer *writer, u64 timestamp_ns, u64 ip)
{
	struct pmupipe_pkt_stack *packet;
	u8 *pairs;

	if (unlikely(!pmupipe_ring_has_room(writer->ring,
					    TICK_MAX + HEADROOM + PMUPIPE_CALLCHAIN_MAX))) {
		pmupipe_writer_ip(writer, timestamp_ns, ip);
		return;
	}
	if (unlikely(writer->backlog))
		write_backlog(writer, timestamp_ns);

	packet = pmupipe_ring_cursor(writer->ring);
	pairs = pmupipe_callchain_write((u8 *)(packet + 1), ip);
	packet->ip = ip;
	writer->stack_bytes = pairs - (u8 *)(packet + 1);
	packet->stack_bytes = writer->stack_bytes;
	if (unlikely(!pmupipe_writer_is_clear(writer))) {
		write_sample(writer, timestamp_ns, PMUPIPE_PKT_STACK, pairs);
		return;
	}
	packet->timestamp_ns = timestamp_ns;
	pmupipe_counters_chain_sent(writer->counters);
	writer->total_samples++;
	pmupipe_writer_publish(writer, packet, PMUPIPE_PKT_STACK, pairs - (u8 *)packet);
	/* A stack is longer than a clear writer allows for. */
	pmupipe_ring_check(writer->ring);
}

/* Makes way for a switch or a task, or counts it as lost. */
static bool begin_record(struct pmupipe_writer *writer, u64 timestamp_ns)
{
	if (!pmupipe_writer_has_room(writer)) {
		writer->lost_records++;
		hold_back(writer);
		writer->owes_switch = true;
		return false;
	}
	if (writer->backlog)
		write_backlog(writer, timestamp_ns);
	return true;
}

/* The deltas stay unsent, so samples are the same with switches as without. */
void pmupipe_writer_switch(struct pmupipe_writer *writer, u64 timestamp_ns,
			   struct pmupipe_switch change, enum pmupipe_departure prev_state)
{
	bool wide = writer->counters->unsent_bits > U32_MAX;
	struct pmupipe_pkt_header *header;

	if (!begin_record(writer, timestamp_ns))
		return;

	header = pmupipe_writer_begin_switch(writer, timestamp_ns, change, prev_state);
	commit(writer, header, wide ? wide_type(writer->switch_type) : writer->switch_type,
	       put_pairs(writer->counters, (void *)header + writer->switch_bytes, wide, false));
	writer->owes_switch = false;
	look_ahead(writer);
}

/* Sends a copy of @task, whose header need not be set. False if it was lost. */
bool pmupipe_writer_task(struct pmupipe_writer *writer, const struct pmupipe_pkt_task *task,
			 u64 cgroup_id)
{
	struct pmupipe_pkt_task *packet;
	void *end;

	if (!begin_record(writer, task->timestamp_ns))
		return false;

	packet = pmupipe_ring_cursor(writer->ring);
	*packet = *task;
	end = packet + 1;
	if (writer->has_states) {
		memcpy(end, &cgroup_id, sizeof(cgroup_id));
		end += sizeof(cgroup_id);
	}
	commit(writer, &packet->header, PMUPIPE_PKT_TASK, end);
	return true;
}

void pmupipe_writer_faults(struct pmupipe_writer *writer, u64 timestamp_ns, u64 minor, u64 major)
{
	struct pmupipe_pkt_faults *packet;

	if (!begin_record(writer, timestamp_ns))
		return;

	packet = pmupipe_ring_cursor(writer->ring);
	packet->timestamp_ns = timestamp_ns;
	packet->minor = minor;
	packet->major = major;
	commit(writer, &packet->header, PMUPIPE_PKT_FAULTS, packet + 1);
}

/* While it is closed. */
void pmupipe_writer_set_states(struct pmupipe_writer *writer, bool has_states)
{
	writer->has_states = has_states;
	writer->switch_type = has_states ? PMUPIPE_PKT_SCHED : PMUPIPE_PKT_SWITCH;
	writer->switch_bytes = has_states ? sizeof(struct pmupipe_pkt_sched) :
					    sizeof(struct pmupipe_pkt_switch);
}

/* Records which events are counted from @timestamp_ns on. */
void pmupipe_writer_state(struct pmupipe_writer *writer, u64 timestamp_ns,
			  enum pmupipe_state_reason reason)
{
	/* Merging may understate the time that was counted, never overstate it. */
	if (writer->nr_states == ARRAY_SIZE(writer->states)) {
		writer->nr_states--;
		writer->states[0].counted &= writer->states[1].counted;
		writer->states[0].waiting &= writer->states[1].waiting;
	}

	writer->states[writer->nr_states++] = (struct pmupipe_state) {
		.timestamp_ns = timestamp_ns,
		.counted = writer->counters->counted,
		.waiting = writer->counters->waiting,
		.reason = reason,
	};
	if (pmupipe_ring_has_room(writer->ring, BACKLOG_MAX + HEADROOM))
		write_states(writer);
	else
		hold_back(writer);
}

/* True holds until the writer is next opened, whatever is written meanwhile. */
bool pmupipe_writer_can_open(struct pmupipe_writer *writer)
{
	return pmupipe_ring_has_room(writer->ring, HEADROOM);
}

/* A reader needs nothing from before such a state. */
static void write_opening(struct pmupipe_writer *writer, u64 timestamp_ns,
			  enum pmupipe_state_reason reason)
{
	const struct pmupipe_state state = {
		.timestamp_ns = timestamp_ns,
		.counted = writer->counters->counted,
		.waiting = writer->counters->waiting,
		.reason = reason,
	};

	if (writer->ring->wants_mark)
		pmupipe_ring_mark(writer->ring, timestamp_ns);
	write_state(writer, &state);
}

void pmupipe_writer_open(struct pmupipe_writer *writer, u64 timestamp_ns)
{
	write_opening(writer, timestamp_ns, PMUPIPE_STATE_START);
}

/* Right after a sample. False if the ring is full. */
bool pmupipe_writer_mark(struct pmupipe_writer *writer, u64 timestamp_ns)
{
	if (writer->backlog || !pmupipe_writer_has_room(writer))
		return false;
	write_opening(writer, timestamp_ns, PMUPIPE_STATE_MARK);
	return true;
}

/* Writes into the headroom, so it cannot fail. */
void pmupipe_writer_close(struct pmupipe_writer *writer, u64 timestamp_ns,
			  bool last_sample, enum pmupipe_state_reason reason)
{
	const struct pmupipe_state state = { .timestamp_ns = timestamp_ns, .reason = reason };

	write_backlog(writer, timestamp_ns);
	if (last_sample)
		write_plain_sample(writer, timestamp_ns);
	write_state(writer, &state);
	writer->counters = NULL;
	writer->owes_switch = false;
}
