// SPDX-License-Identifier: GPL-2.0-only
/* Never linked. Kbuild defines HAVE_X for compat.h if PROBE_X compiles. */
#include <linux/hrtimer.h>
#include <linux/mm.h>
#include <linux/perf/arm_pmu.h>
#include <trace/events/sched.h>

static inline void probe(void *object)
{
#if defined(PROBE_HRTIMER_SETUP)
	hrtimer_setup(object, NULL, CLOCK_MONOTONIC, HRTIMER_MODE_ABS);
#elif defined(PROBE_VM_FLAGS_MOD)
	vm_flags_mod(object, 0, 0);
#elif defined(PROBE_KMEMCG_PAGE_TYPE)
	__SetPageKmemcg(object);
#elif defined(PROBE_PMU_CNTR_MASK)
	bitmap_zero(((struct arm_pmu *)object)->cntr_mask, 1);
#elif defined(PROBE_SWITCH_PREV_STATE)
	trace_sched_switch(false, object, object, 0);
#elif defined(PROBE_EXIT_GROUP_DEAD)
	trace_sched_process_exit(object, false);
#elif defined(PROBE_TASK_PRIVATE_STATE)
	((struct task_struct *)object)->__state = 0;
#elif defined(PROBE_TASK_THROTTLED)
	((struct task_struct *)object)->throttled = false;
#elif defined(PROBE_TASK_EXEC_STATE)
	((struct task_struct *)object)->exec_state = NULL;
#endif
}
