/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUPIPE_ROSTER_H
#define PMUPIPE_ROSTER_H

#include <linux/sched.h>

#include "journal.h"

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
void pmupipe_roster_switch(struct pmupipe_roster *roster, struct pmupipe_journal *journal,
			   u64 timestamp_ns, struct task_struct *next,
			   enum pmupipe_departure departure);
void pmupipe_roster_describe(struct pmupipe_roster *roster, struct pmupipe_journal *journal,
			     u64 timestamp_ns, struct task_struct *task, const char *comm,
			     enum pmupipe_task_reason reason);

#endif
