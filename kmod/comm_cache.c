// SPDX-License-Identifier: GPL-2.0-only
/* Tells a writer who tasks are, as one PID namespace sees them. */
#include <linux/cgroup.h>
#include <linux/pid.h>
#include <linux/rcupdate.h>
#include <linux/sched/signal.h>
#include <linux/string.h>

#include "comm_cache.h"

/* Bounds the work of one switch. */
#define MAX_ANCESTORS	16

/* Only if this is true may the task's leader and parent be followed, under RCU. */
static bool look_up(struct pid_namespace *ns, struct task_struct *task, struct pmupipe_ids *ids)
{
	ids->pid = task_tgid_nr_ns(task, ns);
	ids->tid = task_pid_nr_ns(task, ns);
	if (ids->pid && ids->tid)
		return true;

	ids->pid = pid_alive(task) ? PMUPIPE_ID_FOREIGN : PMUPIPE_ID_UNKNOWN;
	ids->tid = ids->pid;
	return false;
}

/* Under RCU. */
static u64 cgroup_id_of(struct task_struct *task)
{
#ifdef CONFIG_CGROUPS
	/* Not task_dfl_cgroup(), whose check for lockdep needs what modules may lack. */
	return cgroup_id(rcu_dereference(task->cgroups)->dfl_cgrp);
#else
	return 0;
#endif
}

/* The main thread of the parent process, or NULL if that is out of sight. */
static struct task_struct *parent_of(struct pid_namespace *ns, struct task_struct *task, u32 *pid)
{
	struct task_struct *parent = rcu_dereference(task->real_parent);
	struct pmupipe_ids ids;
	bool visible = look_up(ns, parent, &ids);

	*pid = ids.pid;
	return visible ? READ_ONCE(parent->group_leader) : NULL;
}

/* Fills in all but the timestamp and the reason. Returns the next of kin, or NULL. */
static struct task_struct *fill(struct pmupipe_pkt_task *packet, struct pid_namespace *ns,
				struct task_struct *task, struct pmupipe_ids ids, const char *comm)
{
	struct task_struct *leader = READ_ONCE(task->group_leader), *parent;
	u32 parent_pid;

	parent = parent_of(ns, task, &parent_pid);
	packet->pid = ids.pid;
	packet->tid = ids.tid;
	packet->parent_pid = parent_pid;
	packet->process_birth_ns = leader->start_time;
	packet->thread_birth_ns = task->start_time;
	packet->parent_birth_ns = parent ? parent->start_time : 0;
	strscpy_pad(packet->comm, comm, sizeof(packet->comm));
	return leader != task ? leader : parent;
}

/*
 * Its main thread and its ancestors may sleep through the whole capture, yet they
 * give the process its name and its place in the tree. False if the ring is full.
 */
static bool introduce(struct pmupipe_comm_cache *cache, struct pmupipe_writer *writer,
		      u64 timestamp_ns, struct task_struct *task, struct pmupipe_ids ids)
{
	struct pmupipe_pkt_task packet = {
		.timestamp_ns = timestamp_ns,
		.reason = PMUPIPE_TASK_SEEN,
	};
	unsigned int depth;

	for (depth = 0; depth <= MAX_ANCESTORS; depth++) {
		struct pmupipe_comm_entry entry = { pmupipe_comm_cache_key(cache, task), ids };
		struct task_struct *kin = fill(&packet, cache->ns, task, ids, task->comm);

		if (!pmupipe_writer_task(writer, &packet, cgroup_id_of(task))) {
			/* The next attempt must not stop at the ancestors that this one noted. */
			if (depth > 1)
				pmupipe_comm_cache_clear(cache);
			return false;
		}
		if (depth)
			*pmupipe_comm_cache_slot(cache, task) = entry;
		if (!kin ||
		    pmupipe_comm_cache_slot(cache, kin)->key ==
			    pmupipe_comm_cache_key(cache, kin) ||
		    !look_up(cache->ns, kin, &ids))
			break;
		task = kin;
	}
	return true;
}

/* False if the ring is full. */
bool pmupipe_comm_cache_add(struct pmupipe_comm_cache *cache, struct pmupipe_writer *writer,
			    u64 timestamp_ns, struct task_struct *task)
{
	struct pmupipe_comm_entry entry = { .key = pmupipe_comm_cache_key(cache, task) };
	bool done;

	rcu_read_lock();
	done = !look_up(cache->ns, task, &entry.ids) ||
	       introduce(cache, writer, timestamp_ns, task, entry.ids);
	rcu_read_unlock();
	/* Last, so that an ancestor cannot evict it. */
	if (done)
		*pmupipe_comm_cache_slot(cache, task) = entry;
	return done;
}

/* A task of another namespace stays nameless. */
void pmupipe_comm_cache_describe(struct pmupipe_comm_cache *cache, struct pmupipe_writer *writer,
				 u64 timestamp_ns, struct task_struct *task, const char *comm,
				 enum pmupipe_task_reason reason)
{
	struct pmupipe_pkt_task packet = { .timestamp_ns = timestamp_ns, .reason = reason };
	struct pmupipe_ids ids;

	rcu_read_lock();
	if (look_up(cache->ns, task, &ids)) {
		fill(&packet, cache->ns, task, ids, comm);
		pmupipe_writer_task(writer, &packet, cgroup_id_of(task));
	}
	rcu_read_unlock();
}

void pmupipe_comm_cache_clear(struct pmupipe_comm_cache *cache)
{
	memset(cache->entries, 0, sizeof(cache->entries));
}
