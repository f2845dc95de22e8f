// SPDX-License-Identifier: GPL-2.0-only
/* Turns readings, gaps, tasks and changes of state into packets. */
#include <linux/build_bug.h>

#include "writer.h"

/* A ring that is too full for a tick must be past any watermark. */
static_assert(HEADROOM + TICK_MAX <= PMUPIPE_RING_MIN_BYTES / 2);
/* And one part of an overwriting ring must make room for it. */
static_assert(HEADROOM + TICK_MAX <= PMUPIPE_OVERWRITE_MIN_BYTES / PMUPIPE_OVERWRITE_PARTS);

struct packed_uid {
	u16 uid;
} __packed;

static void *put_uids(const struct pmupipe_counters *counters, void *to, u64 mask)
{
	struct packed_uid *next = to;

	for (; mask; mask &= mask - 1)
		(next++)->uid = counters->counter[__ffs64(mask)].uid;
	return next;
}

static void write_state(struct pmupipe_journal *journal, const struct pmupipe_state *state)
{
	struct pmupipe_pkt_state *packet = pmupipe_ring_cursor(journal->ring);
	struct pmupipe_pkt_waiting *waiting;

	packet->timestamp_ns = state->timestamp_ns;
	packet->period_ns = journal->period_ns;
	packet->generation = journal->generation;
	packet->reason = state->reason;
	pmupipe_journal_commit(journal, &packet->header, PMUPIPE_PKT_STATE,
			       put_uids(journal->counters, packet + 1, state->counted));
	if (!state->waiting)
		return;

	waiting = pmupipe_ring_cursor(journal->ring);
	waiting->timestamp_ns = state->timestamp_ns;
	pmupipe_journal_commit(journal, &waiting->header, PMUPIPE_PKT_WAITING,
			       put_uids(journal->counters, waiting + 1, state->waiting));
}

static void write_states(struct pmupipe_journal *journal)
{
	unsigned int i;

	for (i = 0; i < journal->nr_states; i++)
		write_state(journal, &journal->states[i]);
	journal->nr_states = 0;
}

static void write_switch_gap(struct pmupipe_journal *journal, u64 timestamp_ns)
{
	struct pmupipe_pkt_switch_gap *packet = pmupipe_ring_cursor(journal->ring);

	packet->timestamp_ns = timestamp_ns;
	packet->records = journal->lost_records;
	pmupipe_journal_commit(journal, &packet->header, PMUPIPE_PKT_SWITCH_GAP, packet + 1);
	journal->lost_records = 0;
}

static noinline void write_backlog(struct pmupipe_journal *journal, u64 timestamp_ns)
{
	struct pmupipe_pkt_gap *packet;
	unsigned int cause;

	write_states(journal);
	for (cause = 0; cause < PMUPIPE_NR_GAP_CAUSES; cause++) {
		if (!journal->gaps[cause])
			continue;
		packet = pmupipe_ring_cursor(journal->ring);
		packet->timestamp_ns = timestamp_ns;
		packet->ticks = journal->gaps[cause];
		packet->cause = cause;
		pmupipe_journal_commit(journal, &packet->header, PMUPIPE_PKT_GAP, packet + 1);
		journal->gaps[cause] = 0;
	}
	if (journal->lost_records)
		write_switch_gap(journal, timestamp_ns);
	journal->backlog = false;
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
			pair->delta = counter->unsent;
			next = pair + 1;
		} else {
			struct pmupipe_pkt_pair *pair = next;

			pair->uid = counter->uid;
			pair->delta = counter->unsent;
			next = pair + 1;
		}
		if (send)
			counter->unsent = 0;
	}
	return next;
}

static __always_inline void end_sample(struct pmupipe_journal *journal,
				       struct pmupipe_pkt_sample *packet, u64 timestamp_ns,
				       u32 type, const void *end)
{
	packet->timestamp_ns = timestamp_ns;
	journal->counters->unsent = 0;
	journal->counters->unsent_bits = 0;
	journal->total_samples++;
	pmupipe_journal_commit(journal, &packet->header, type, end);
}

static void write_sample(struct pmupipe_journal *journal, u64 timestamp_ns)
{
	struct pmupipe_pkt_sample *packet = pmupipe_ring_cursor(journal->ring);
	bool wide = journal->counters->unsent_bits > U32_MAX;

	end_sample(journal, packet, timestamp_ns,
		   wide ? PMUPIPE_PKT_WIDE_SAMPLE : PMUPIPE_PKT_SAMPLE,
		   put_pairs(journal->counters, packet + 1, wide, true));
}

/* For one more sample, switch or task. */
bool pmupipe_journal_has_room(struct pmupipe_journal *journal)
{
	return pmupipe_ring_has_room(journal->ring, TICK_MAX + HEADROOM);
}

void pmupipe_journal_gap(struct pmupipe_journal *journal, enum pmupipe_gap_cause cause,
			 u64 ticks)
{
	journal->gaps[cause] += ticks;
	journal->total_gaps[cause] += ticks;
	journal->backlog = true;
}

static noinline void sample_slowly(struct pmupipe_journal *journal, u64 timestamp_ns)
{
	if (!pmupipe_journal_has_room(journal)) {
		pmupipe_journal_gap(journal, PMUPIPE_GAP_LOST, 1);
		return;
	}
	if (journal->backlog)
		write_backlog(journal, timestamp_ns);
	write_sample(journal, timestamp_ns);
}

/* Sends the unsent deltas. If the ring is full they wait for the next sample. */
void pmupipe_journal_sample(struct pmupipe_journal *journal, u64 timestamp_ns)
{
	struct pmupipe_pkt_sample *packet = pmupipe_ring_cursor(journal->ring);
	struct pmupipe_counter *counter;

	if (unlikely(!pmupipe_journal_is_clear(journal))) {
		sample_slowly(journal, timestamp_ns);
		return;
	}
	for (counter = journal->counters->chain; counter; counter = counter->next)
		counter->unsent = 0;
	end_sample(journal, packet, timestamp_ns, PMUPIPE_PKT_SAMPLE,
		   pmupipe_journal_copy_pairs(journal, packet + 1));
}

/* Makes way for a switch or a task, or counts it as lost. */
static bool begin_record(struct pmupipe_journal *journal, u64 timestamp_ns)
{
	if (!pmupipe_journal_has_room(journal)) {
		journal->lost_records++;
		journal->backlog = true;
		journal->owes_switch = true;
		return false;
	}
	if (journal->backlog)
		write_backlog(journal, timestamp_ns);
	return true;
}

noinline void pmupipe_journal_switch_slowly(struct pmupipe_journal *journal, u64 timestamp_ns,
					    struct pmupipe_ids next, u32 migrations,
					    enum pmupipe_departure departure)
{
	bool wide = journal->counters->unsent_bits > U32_MAX;
	struct pmupipe_pkt_switch *packet;

	if (!begin_record(journal, timestamp_ns))
		return;

	packet = pmupipe_journal_begin_switch(journal, timestamp_ns, next, migrations, departure);
	pmupipe_journal_commit(journal, &packet->header,
			       wide ? PMUPIPE_PKT_WIDE_SWITCH : PMUPIPE_PKT_SWITCH,
			       put_pairs(journal->counters, packet + 1, wide, false));
}

/* Sends a copy of @task, whose header need not be set. False if it was lost. */
bool pmupipe_journal_task(struct pmupipe_journal *journal, const struct pmupipe_pkt_task *task)
{
	struct pmupipe_pkt_task *packet;

	if (!begin_record(journal, task->timestamp_ns))
		return false;

	packet = pmupipe_ring_cursor(journal->ring);
	*packet = *task;
	pmupipe_journal_commit(journal, &packet->header, PMUPIPE_PKT_TASK, packet + 1);
	return true;
}

/* Records which events are counted from @timestamp_ns on. */
void pmupipe_journal_state(struct pmupipe_journal *journal, u64 timestamp_ns,
			   enum pmupipe_state_reason reason)
{
	/* Merging may understate the time that was counted, never overstate it. */
	if (journal->nr_states == ARRAY_SIZE(journal->states)) {
		journal->nr_states--;
		journal->states[0].counted &= journal->states[1].counted;
		journal->states[0].waiting &= journal->states[1].waiting;
	}

	journal->states[journal->nr_states++] = (struct pmupipe_state) {
		.timestamp_ns = timestamp_ns,
		.counted = journal->counters->counted,
		.waiting = journal->counters->waiting,
		.reason = reason,
	};
	if (pmupipe_ring_has_room(journal->ring, BACKLOG_MAX + HEADROOM))
		write_states(journal);
	else
		journal->backlog = true;
}

/* True holds until the journal is next opened, whatever is written meanwhile. */
bool pmupipe_journal_can_open(struct pmupipe_journal *journal)
{
	return pmupipe_ring_has_room(journal->ring, HEADROOM);
}

/* A reader needs nothing from before such a state. */
static void write_opening(struct pmupipe_journal *journal, u64 timestamp_ns,
			  enum pmupipe_state_reason reason)
{
	const struct pmupipe_state state = {
		.timestamp_ns = timestamp_ns,
		.counted = journal->counters->counted,
		.waiting = journal->counters->waiting,
		.reason = reason,
	};

	if (journal->ring->wants_mark)
		pmupipe_ring_mark(journal->ring, timestamp_ns);
	write_state(journal, &state);
}

void pmupipe_journal_open(struct pmupipe_journal *journal, u64 timestamp_ns)
{
	write_opening(journal, timestamp_ns, PMUPIPE_STATE_START);
}

/* Right after a sample. False if the ring is full. */
bool pmupipe_journal_mark(struct pmupipe_journal *journal, u64 timestamp_ns)
{
	if (journal->backlog || !pmupipe_journal_has_room(journal))
		return false;
	write_opening(journal, timestamp_ns, PMUPIPE_STATE_MARK);
	return true;
}

/* Writes into the headroom, so it cannot fail. */
void pmupipe_journal_close(struct pmupipe_journal *journal, u64 timestamp_ns,
			   bool last_sample, enum pmupipe_state_reason reason)
{
	const struct pmupipe_state state = { .timestamp_ns = timestamp_ns, .reason = reason };

	write_backlog(journal, timestamp_ns);
	if (last_sample)
		write_sample(journal, timestamp_ns);
	write_state(journal, &state);
	journal->counters = NULL;
	journal->owes_switch = false;
}
