/* SPDX-License-Identifier: GPL-2.0-only */
/* Every difference between kernels. The HAVE_ macros come from probe.c. */
#ifndef PMUPIPE_COMPAT_H
#define PMUPIPE_COMPAT_H

#include <linux/hrtimer.h>
#include <linux/mm.h>
#include <linux/perf/arm_pmu.h>
#include <linux/sched.h>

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

/* 5.14 renamed the field. */
static inline unsigned int task_state_bits(const struct task_struct *task)
{
#ifdef HAVE_TASK_PRIVATE_STATE
	return READ_ONCE(task->__state);
#else
	return READ_ONCE(task->state);
#endif
}

/* 5.18 added the state. */
#ifdef HAVE_SWITCH_PREV_STATE
#define SCHED_SWITCH_PARAMETERS \
	bool preempt, struct task_struct *prev, struct task_struct *next, unsigned int prev_state
#else
#define SCHED_SWITCH_PARAMETERS \
	bool preempt, struct task_struct *prev, struct task_struct *next
#endif

/* 6.16 added the flag. */
#ifdef HAVE_EXIT_GROUP_DEAD
#define SCHED_PROCESS_EXIT_PARAMETERS	struct task_struct *task, bool group_dead
#else
#define SCHED_PROCESS_EXIT_PARAMETERS	struct task_struct *task
#endif

#endif
