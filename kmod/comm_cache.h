/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUPIPE_COMM_CACHE_H
#define PMUPIPE_COMM_CACHE_H

#include <linux/sched.h>

#include "writer.h"

#define PMUPIPE_COMM_CACHE_ENTRIES	512

struct pmupipe_comm_entry {
	u64 key;
	struct pmupipe_ids ids;
};

/*
 * The threads that one CPU's ring has described lately, with their ids. That
 * saves looking the ids up, and keeps them for a thread that has been reaped but
 * still runs. It belongs to the ring's writer.
 */
struct pmupipe_comm_cache {
	struct pid_namespace *ns;
	u64 cgroup_mask;	/* all ones if packets name cgroups, or else 0 */
	struct pmupipe_comm_entry entries[PMUPIPE_COMM_CACHE_ENTRIES];
};

void pmupipe_comm_cache_clear(struct pmupipe_comm_cache *cache);
bool pmupipe_comm_cache_add(struct pmupipe_comm_cache *cache, struct pmupipe_writer *writer,
			    u64 timestamp_ns, struct task_struct *task);
void pmupipe_comm_cache_describe(struct pmupipe_comm_cache *cache, struct pmupipe_writer *writer,
				 u64 timestamp_ns, struct task_struct *task, const char *comm,
				 enum pmupipe_task_reason reason);

static inline struct pmupipe_comm_entry *pmupipe_comm_cache_slot(struct pmupipe_comm_cache *cache,
								 const struct task_struct *task)
{
	return &cache->entries[(u32)task->pid % PMUPIPE_COMM_CACHE_ENTRIES];
}

/* Changes when an id is reused, and after a rename or a move that this ring did not see. */
static __always_inline u64 pmupipe_comm_cache_key(const struct pmupipe_comm_cache *cache,
						  const struct task_struct *task)
{
	u64 comm[2];

	memcpy(comm, task->comm, sizeof(comm));
#ifdef CONFIG_CGROUPS
	comm[0] += (unsigned long)rcu_access_pointer(task->cgroups) & cache->cgroup_mask;
#endif
	return task->start_time + task->pid + (comm[0] ^ rol64(comm[1], 29));
}

/* Fills in what a switch to @next says, or returns false if the cache lacks that task. */
static __always_inline bool pmupipe_comm_cache_find(struct pmupipe_comm_cache *cache,
						    const struct task_struct *next, u32 run_delay,
						    struct pmupipe_switch *change)
{
	const struct pmupipe_comm_entry *entry = pmupipe_comm_cache_slot(cache, next);

	*change = (struct pmupipe_switch) { { PMUPIPE_ID_IDLE, PMUPIPE_ID_IDLE } };
	/* Not is_idle_task(): a thread that injects idle time has ids of its own. */
	if (!next->pid)
		return true;
	change->next = entry->ids;
	if (likely(pmupipe_id_is_task(entry->ids.tid))) {
		change->migrations = next->se.nr_migrations;
		change->run_delay = run_delay;
	}
	return entry->key == pmupipe_comm_cache_key(cache, next);
}

#endif
