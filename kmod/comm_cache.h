/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUPIPE_COMM_CACHE_H
#define PMUPIPE_COMM_CACHE_H

#include <linux/sched.h>

#include "writer.h"

#define PMUPIPE_ROSTER_ENTRIES	512

struct pmupipe_roster_entry {
	u64 key;
	struct pmupipe_ids ids;
};

/*
 * The threads that one CPU's ring has described lately, with their ids. That
 * saves looking the ids up, and keeps them for a thread that has been reaped but
 * still runs. It belongs to the ring's writer.
 */
struct pmupipe_roster {
	struct pid_namespace *ns;
	struct pmupipe_roster_entry entries[PMUPIPE_ROSTER_ENTRIES];
};

void pmupipe_roster_clear(struct pmupipe_roster *roster);
bool pmupipe_roster_enrol(struct pmupipe_roster *roster, struct pmupipe_journal *journal,
			  u64 timestamp_ns, struct task_struct *task);
void pmupipe_roster_describe(struct pmupipe_roster *roster, struct pmupipe_journal *journal,
			     u64 timestamp_ns, struct task_struct *task, const char *comm,
			     enum pmupipe_task_reason reason);

static inline struct pmupipe_roster_entry *pmupipe_roster_slot(struct pmupipe_roster *roster,
							       const struct task_struct *task)
{
	return &roster->entries[(u32)task->pid % PMUPIPE_ROSTER_ENTRIES];
}

/* Changes when an id is reused, and after a rename that this ring did not see. */
static __always_inline u64 pmupipe_roster_key(const struct task_struct *task)
{
	u64 comm[2];

	memcpy(comm, task->comm, sizeof(comm));
	return task->start_time + task->pid + (comm[0] ^ rol64(comm[1], 29));
}

/* Records that @next runs from now on. */
static __always_inline void pmupipe_roster_switch(struct pmupipe_roster *roster,
						  struct pmupipe_journal *journal,
						  u64 timestamp_ns, struct task_struct *next,
						  enum pmupipe_departure departure)
{
	const struct pmupipe_roster_entry *entry = pmupipe_roster_slot(roster, next);
	struct pmupipe_ids ids = { PMUPIPE_ID_IDLE, PMUPIPE_ID_IDLE };

	/* Not is_idle_task(): a thread that injects idle time has ids of its own. */
	if (next->pid) {
		if (unlikely(entry->key != pmupipe_roster_key(next)) &&
		    !pmupipe_roster_enrol(roster, journal, timestamp_ns, next))
			return;
		ids = entry->ids;
	}
	pmupipe_journal_switch(journal, timestamp_ns, ids,
			       pmupipe_id_is_task(ids.tid) ? next->se.nr_migrations : 0, departure);
}

#endif
