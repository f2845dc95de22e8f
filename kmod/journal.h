/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUPIPE_JOURNAL_H
#define PMUPIPE_JOURNAL_H

#include "counters.h"
#include "pmupipe_packet.h"
#include "ring.h"

#define PMUPIPE_NR_GAP_CAUSES	(PMUPIPE_GAP_IDLE + 1)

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

/*
 * Writes one CPU's packets, and holds back what a full ring has no room for.
 * Its caller is the ring's one writer. Timestamps are CLOCK_MONOTONIC_RAW.
 */
struct pmupipe_journal {
	struct pmupipe_ring *ring;
	struct pmupipe_counters *counters;	/* NULL while closed */
	u64 period_ns;
	u32 generation;

	bool backlog;		/* any of the following is waiting */
	unsigned int nr_states;
	struct pmupipe_state states[2];
	u64 gaps[PMUPIPE_NR_GAP_CAUSES];
	u64 lost_records;	/* of switches and tasks */

	bool owes_switch;	/* since such a loss, no packet has said who runs */

	u64 total_samples;
	u64 total_gaps[PMUPIPE_NR_GAP_CAUSES];
};

bool pmupipe_journal_can_open(struct pmupipe_journal *journal);
void pmupipe_journal_open(struct pmupipe_journal *journal, u64 timestamp_ns);
bool pmupipe_journal_mark(struct pmupipe_journal *journal, u64 timestamp_ns);
void pmupipe_journal_close(struct pmupipe_journal *journal, u64 timestamp_ns,
			   bool last_sample, enum pmupipe_state_reason reason);
void pmupipe_journal_sample(struct pmupipe_journal *journal, u64 timestamp_ns);
void pmupipe_journal_gap(struct pmupipe_journal *journal, enum pmupipe_gap_cause cause,
			 u64 ticks);
void pmupipe_journal_state(struct pmupipe_journal *journal, u64 timestamp_ns,
			   enum pmupipe_state_reason reason);
bool pmupipe_journal_has_room(struct pmupipe_journal *journal);
void pmupipe_journal_switch(struct pmupipe_journal *journal, u64 timestamp_ns,
			    struct pmupipe_ids next, u32 migrations,
			    enum pmupipe_departure departure);
bool pmupipe_journal_task(struct pmupipe_journal *journal, const struct pmupipe_pkt_task *task);

#endif
