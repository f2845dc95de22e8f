// SPDX-License-Identifier: MIT
#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "census.h"
#include "util/process.h"
#include "util/tree.h"

/* A thread that sleeps is looked for ever more rarely, down to once in this many intervals. */
#define RAREST_CHECK	64
/* Ids are reused, so a chain of parents might be a loop. */
#define MAX_GENERATIONS	64

static struct live_thread *add_thread(struct census *census, uint32_t pid, uint32_t tid)
{
	struct live_thread *thread = tree_find(census->by_tid, tid);

	if (thread) {
		thread->is_replaced = true;
		tree_remove(&census->by_tid, thread);
	}
	thread = tree_get(&census->by_tid, tid, sizeof(*thread));
	thread->pid = pid;
	thread->next = census->first;
	census->first = thread;
	return thread;
}

void census_add(struct census *census, const struct item *item)
{
	const struct pmupipe_pkt_task *task = &item->ring.task;
	struct live_thread *thread;

	if (item->ring.kind != PMUPIPE_RING_TASK)
		return;

	thread = tree_find(census->by_tid, task->tid);
	/* The rings are not in step: this one still tells of an earlier owner of the id. */
	if (thread && thread->birth_ns > task->thread_birth_ns)
		return;
	if (!thread || thread->birth_ns < task->thread_birth_ns)
		thread = add_thread(census, task->pid, task->tid);
	thread->birth_ns = task->thread_birth_ns;
	if (item->ring.sample.timestamp_ns >= thread->named_at_ns) {
		thread->named_at_ns = item->ring.sample.timestamp_ns;
		memcpy(thread->comm, task->comm, sizeof(thread->comm));
	}
	/* An orphan is adopted by init, whose id is the lowest. */
	if (thread->parent_pid <= 1 && pmupipe_id_is_task(task->parent_pid))
		thread->parent_pid = task->parent_pid;
}

void census_add_run(struct census *census, const struct run *run)
{
	struct live_thread *thread = tree_find(census->by_tid, run->tid);

	if (!thread || thread->pid != run->pid)
		thread = add_thread(census, run->pid, run->tid);
	work_add_run(census->description, &thread->work, run);
}

static bool descends_from_target(const struct census *census, uint32_t pid)
{
	for (int i = 0; pid && pid != census->target_pid && i < MAX_GENERATIONS; i++) {
		const struct live_thread *leader = tree_find(census->by_tid, pid);

		if (!leader)
			break;
		if (leader->kinship)
			return leader->kinship == KINSHIP_TARGET;
		pid = leader->parent_pid;
	}
	return process_descends_from((pid_t)pid, (pid_t)census->target_pid);
}

bool census_in_target(struct census *census, struct live_thread *thread)
{
	if (!thread->kinship)
		thread->kinship = !census->target_pid || descends_from_target(census, thread->pid) ?
				  KINSHIP_TARGET : KINSHIP_STRANGER;
	return thread->kinship == KINSHIP_TARGET;
}

/* No packet tells of an exit, and a ring need not describe a sleeper again, so ask the kernel. */
static bool has_ended(const struct live_thread *thread)
{
	unsigned int idle = thread->nr_idle_intervals;

	if (!idle || (idle & (idle - 1) && idle % RAREST_CHECK))
		return false;
	return syscall(SYS_tgkill, thread->pid, (pid_t)thread->tid, 0) && errno == ESRCH;
}

static void forget(struct census *census, struct live_thread **link)
{
	struct live_thread *thread = *link;

	*link = thread->next;
	if (!thread->is_replaced)
		tree_remove(&census->by_tid, thread);
	work_free(census->description, &thread->work);
	free(thread);
}

void census_end_interval(struct census *census)
{
	struct live_thread **link = &census->first, *thread;

	/* While their parents are still known. */
	for (thread = census->first; thread; thread = thread->next)
		census_in_target(census, thread);

	while ((thread = *link)) {
		thread->nr_idle_intervals = thread->work.total ? 0 : thread->nr_idle_intervals + 1;
		if (thread->is_replaced || has_ended(thread)) {
			forget(census, link);
			continue;
		}
		work_free(census->description, &thread->work);
		thread->work = (struct work) {};
		link = &thread->next;
	}
}

void census_free(struct census *census)
{
	while (census->first)
		forget(census, &census->first);
}
