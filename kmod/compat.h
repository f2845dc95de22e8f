/* SPDX-License-Identifier: GPL-2.0-only */
/* Every difference between kernels. The HAVE_ macros come from probe.c. */
#ifndef PMUPIPE_COMPAT_H
#define PMUPIPE_COMPAT_H

#include <linux/hrtimer.h>
#include <linux/mm.h>
#include <linux/perf/arm_pmu.h>
#include <linux/sched.h>
#include <linux/sched/coredump.h>

#include "probed.h"

/* New in 6.13. */
#ifndef HAVE_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

/* New in 6.3. */
#ifndef HAVE_VM_FLAGS_MOD
static inline void vm_flags_mod(struct vm_area_struct *vma, unsigned long set,
				unsigned long clear)
{
	vma->vm_flags = (vma->vm_flags | set) & ~clear;
}
#endif

/* Before 5.11, a page that is charged to a cgroup cannot be mapped to user space. */
#ifdef HAVE_KMEMCG_PAGE_TYPE
#define GFP_MAPPABLE_ACCOUNT	GFP_KERNEL
#else
#define GFP_MAPPABLE_ACCOUNT	GFP_KERNEL_ACCOUNT
#endif

/* 6.12 replaced the number of counters with a mask. */
static inline unsigned int arm_pmu_nr_counters(const struct arm_pmu *pmu)
{
#ifdef HAVE_PMU_CNTR_MASK
	return bitmap_weight(pmu->cntr_mask, ARMPMU_MAX_HWEVENTS);
#else
	return pmu->num_events;
#endif
}

#define ARM_PMU_CYCLE_COUNTER	31

/* The same change made the index Arm's number. Before, the cycle counter came first. */
static inline unsigned int arm_pmu_counter_number(const struct perf_event *event)
{
#ifdef HAVE_PMU_CNTR_MASK
	return event->hw.idx;
#else
	return (event->hw.idx - 1) & ARM_PMU_CYCLE_COUNTER;
#endif
}

/* Older kernels lack it, and at worst clear the variable. */
#ifndef __uninitialized
#define __uninitialized
#endif

/* New in 5.15. */
#ifndef TASK_RTLOCK_WAIT
#define TASK_RTLOCK_WAIT	0
#endif

/* 5.18 added the state. A waker on another CPU may have changed the task's own by now. */
#ifdef HAVE_SWITCH_PREV_STATE
#define SCHED_SWITCH_PARAMETERS \
	bool preempt, struct task_struct *prev, struct task_struct *next, unsigned int prev_state
/* Before 6.15 it is stale if a pending signal has kept the task from sleeping. */
#define SWITCH_STATE	(task_is_running(prev) ? TASK_RUNNING : prev_state)
#else
#define SCHED_SWITCH_PARAMETERS \
	bool preempt, struct task_struct *prev, struct task_struct *next
#define SWITCH_STATE	state_before_waking(prev)

/* A waker gets no further than TASK_WAKING while the task is still on its CPU. */
static inline unsigned int state_before_waking(const struct task_struct *task)
{
	/* 5.14 renamed the field. */
#ifdef HAVE_TASK_PRIVATE_STATE
	unsigned int state = READ_ONCE(task->__state);
#else
	unsigned int state = READ_ONCE(task->state);
#endif

	if (state != TASK_WAKING)
		return state;
	return task->sched_contributes_to_load ? TASK_UNINTERRUPTIBLE : TASK_INTERRUPTIBLE;
}
#endif

/* For a task that leaves its CPU although it could run. 6.18 throttles tasks, and not groups. */
static inline bool task_is_out_of_quota(const struct task_struct *task)
{
#if defined(HAVE_TASK_THROTTLED)
	return task->throttled;
#elif defined(CONFIG_CFS_BANDWIDTH)
	const struct sched_entity *group;

	/* A task of another class is on no such queue. Throttling takes a group off its own. */
	for (group = task->se.on_rq ? task->se.parent : NULL; group; group = group->parent)
		if (!group->on_rq)
			return true;
	return false;
#else
	return false;
#endif
}

/* Under RCU. Kernels after 7.0 keep this with the task, and not with its memory. */
#ifdef HAVE_TASK_EXEC_STATE
#include <linux/sched/exec_state.h>

static inline bool current_is_dumpable(void)
{
	const struct task_exec_state *state = rcu_dereference(current->exec_state);

	return state && READ_ONCE(state->dumpable) == TASK_DUMPABLE_OWNER;
}
#else
static inline bool current_is_dumpable(void)
{
	return get_dumpable(current->mm) == SUID_DUMP_USER;
}
#endif

/* 6.16 added the flag. */
#ifdef HAVE_EXIT_GROUP_DEAD
#define SCHED_PROCESS_EXIT_PARAMETERS	struct task_struct *task, bool group_dead
#else
#define SCHED_PROCESS_EXIT_PARAMETERS	struct task_struct *task
#endif

#endif
