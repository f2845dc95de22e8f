// SPDX-License-Identifier: GPL-2.0-only
/* Follows tasks through tracepoints, for a capture's samplers and its per-task counts. */
#include <linux/percpu.h>
#include <linux/pid_namespace.h>
#include <linux/sched/task_stack.h>
#include <linux/tracepoint.h>
#include <linux/unistd.h>
#include <trace/events/sched.h>
#include <trace/events/task.h>

#include "compat.h"
#include "tracker.h"

static __always_inline enum pmupipe_departure prev_state_of(struct task_struct *task, bool preempt,
							    unsigned int state, bool has_states)
{
	if (preempt || state == TASK_RUNNING)
		return has_states && task_is_out_of_quota(task) ? PMUPIPE_DEPARTURE_THROTTLED :
								  PMUPIPE_DEPARTURE_PREEMPTED;
	if ((state & TASK_IDLE) == TASK_UNINTERRUPTIBLE || state & TASK_RTLOCK_WAIT)
		return PMUPIPE_DEPARTURE_BLOCKED;
	if (state & TASK_INTERRUPTIBLE && task_pt_regs(task)->syscallno == __NR_futex)
		return PMUPIPE_DEPARTURE_FUTEX;
	return state & TASK_DEAD && has_states ? PMUPIPE_DEPARTURE_EXITED : PMUPIPE_DEPARTURE_OTHER;
}

static noinline void switch_contexts(struct pmupipe_tracker *tracker, struct task_struct *prev,
				     struct task_struct *next)
{
	struct pmupipe_sampler *sampler = this_cpu_ptr(tracker->samplers);
	struct pmupipe_task_ctx *from = pmupipe_task_counts_find(tracker->task_counts, prev);
	struct pmupipe_task_ctx *to = pmupipe_task_counts_find(tracker->task_counts, next);

	if (!from && !to)
		return;
	if (!sampler->records_switches)
		pmupipe_sampler_refresh(sampler);
	pmupipe_task_counts_switch(sampler, from, to);
}

static noinline void switch_slowly(struct pmupipe_tracker *tracker, struct task_struct *prev,
				   struct task_struct *next, enum pmupipe_departure departure)
{
	struct pmupipe_sampler *sampler = this_cpu_ptr(tracker->samplers);

	if (sampler->asleep)
		pmupipe_sampler_wake(sampler);
	if (sampler->records_switches)
		pmupipe_sampler_switch(sampler, prev, next, departure);
	if (READ_ONCE(tracker->task_counts->nr_tasks))
		switch_contexts(tracker, prev, next);
}

/* Interrupts are off and the runqueue is locked, so nothing here may wake a task. */
static void on_switch(void *data, SCHED_SWITCH_PARAMETERS)
{
	struct pmupipe_tracker *tracker = data;
	struct pmupipe_sampler *sampler = this_cpu_ptr(tracker->samplers);
	enum pmupipe_departure departure = prev_state_of(prev, preempt, SWITCH_STATE,
							 sampler->writer.has_states);

	if (unlikely(!prev->pid))
		sampler->triggers.has_idled = true;
	if (unlikely(sampler->asleep || !sampler->records_switches ||
		     !pmupipe_sampler_try_switch(sampler, prev, next, departure)))
		switch_slowly(tracker, prev, next, departure);
	/* A thread opens its own context, so the scheduler orders that before its switches. */
	else if (unlikely(READ_ONCE(tracker->task_counts->nr_tasks)))
		switch_contexts(tracker, prev, next);
}

static void describe(struct pmupipe_tracker *tracker, struct task_struct *task, const char *comm,
		     enum pmupipe_task_reason reason)
{
	struct pmupipe_sampler *sampler;
	unsigned long flags;

	local_irq_save(flags);
	sampler = this_cpu_ptr(tracker->samplers);
	if (sampler->records_switches)
		pmupipe_sampler_describe(sampler, task, comm, reason);
	local_irq_restore(flags);
}

static void on_fork(void *data, struct task_struct *parent, struct task_struct *child)
{
	describe(data, child, child->comm, PMUPIPE_TASK_FORK);
}

static void close_context(struct pmupipe_tracker *tracker, struct task_struct *task)
{
	unsigned long flags;

	local_irq_save(flags);
	pmupipe_task_counts_forget(tracker->task_counts, task);
	local_irq_restore(flags);
}

static void on_exec(void *data, struct task_struct *task, pid_t old_pid, struct linux_binprm *bprm)
{
	/* Or readings before and after a setuid program would give its counts. */
	close_context(data, task);
	describe(data, task, task->comm, PMUPIPE_TASK_EXEC);
}

static void on_rename(void *data, struct task_struct *task, const char *comm)
{
	describe(data, task, comm, PMUPIPE_TASK_RENAME);
}

static void on_exit(void *data, SCHED_PROCESS_EXIT_PARAMETERS)
{
	close_context(data, task);
}

/* These tracepoints are not exported, so they are found by name. */
static struct hook {
	const char *name;
	void *probe;
	struct tracepoint *tracepoint;
} hooks[] __ro_after_init = {
	{ "sched_switch", on_switch },
	{ "sched_process_fork", on_fork },
	{ "sched_process_exec", on_exec },
	{ "sched_process_exit", on_exit },
	{ "task_rename", on_rename },
};

static unsigned int nr_hooks_found __ro_after_init;

static void __init match_hook(struct tracepoint *tracepoint, void *unused)
{
	struct hook *hook;

	for (hook = hooks; hook < hooks + ARRAY_SIZE(hooks); hook++) {
		if (!strcmp(hook->name, tracepoint->name)) {
			hook->tracepoint = tracepoint;
			nr_hooks_found++;
		}
	}
}

void __init pmupipe_tracker_init(void)
{
	/* Registering by name checks no types. These do, and compile to nothing. */
	check_trace_callback_type_sched_switch(on_switch);
	check_trace_callback_type_sched_process_fork(on_fork);
	check_trace_callback_type_sched_process_exec(on_exec);
	check_trace_callback_type_sched_process_exit(on_exit);
	check_trace_callback_type_task_rename(on_rename);

	if (IS_ENABLED(CONFIG_TRACEPOINTS))
		for_each_kernel_tracepoint(match_hook, NULL);
}

bool pmupipe_tracker_available(void)
{
	return IS_ENABLED(CONFIG_TRACEPOINTS) && nr_hooks_found == ARRAY_SIZE(hooks);
}

static void detach(struct pmupipe_tracker *tracker, unsigned int nr_hooks)
{
	while (IS_ENABLED(CONFIG_TRACEPOINTS) && nr_hooks--)
		tracepoint_probe_unregister(hooks[nr_hooks].tracepoint, hooks[nr_hooks].probe,
					    tracker);
	tracepoint_synchronize_unregister();
	pmupipe_task_counts_close(tracker->task_counts);
	pmupipe_task_counts_put(tracker->task_counts);
	tracker->task_counts = NULL;
}

/* Lasts until the capture closes: a context must see its thread exit. */
int pmupipe_tracker_attach(struct pmupipe_tracker *tracker)
{
	unsigned int i;
	int err;

	if (!IS_ENABLED(CONFIG_TRACEPOINTS) || !pmupipe_tracker_available())
		return -EOPNOTSUPP;
	if (tracker->task_counts)
		return 0;

	tracker->task_counts = pmupipe_task_counts_create(tracker->samplers);
	if (!tracker->task_counts)
		return -ENOMEM;
	for (i = 0; i < ARRAY_SIZE(hooks); i++) {
		err = tracepoint_probe_register(hooks[i].tracepoint, hooks[i].probe, tracker);
		if (err) {
			detach(tracker, i);
			return err;
		}
	}
	return 0;
}

static void stop_recording_switches(struct pmupipe_tracker *tracker)
{
	if (!tracker->comm_caches)
		return;
	free_percpu(tracker->comm_caches);
	tracker->comm_caches = NULL;
	put_pid_ns(tracker->ns);
	tracker->details = 0;
	pmupipe_viewer_destroy(&tracker->viewer);
}

int pmupipe_tracker_record_switches(struct pmupipe_tracker *tracker, u32 details)
{
	struct pmupipe_comm_cache __percpu *comm_caches;
	unsigned int cpu;
	int err;

	if (!details) {
		stop_recording_switches(tracker);
		return 0;
	}

	err = pmupipe_tracker_attach(tracker);
	if (err)
		return err;
	comm_caches = alloc_percpu_gfp(struct pmupipe_comm_cache, GFP_KERNEL_ACCOUNT);
	if (!comm_caches)
		return -ENOMEM;

	stop_recording_switches(tracker);
	tracker->comm_caches = comm_caches;
	tracker->ns = get_pid_ns(task_active_pid_ns(current));
	tracker->details = details;
	if (details & PMUPIPE_SWITCHES_IPS)
		pmupipe_viewer_init(&tracker->viewer, tracker->ns);
	for_each_possible_cpu(cpu) {
		struct pmupipe_comm_cache *cache = per_cpu_ptr(comm_caches, cpu);

		cache->ns = tracker->ns;
		cache->cgroup_mask = details & PMUPIPE_SWITCHES_STATES ? U64_MAX : 0;
	}
	return 0;
}

void pmupipe_tracker_destroy(struct pmupipe_tracker *tracker)
{
	if (tracker->task_counts)
		detach(tracker, ARRAY_SIZE(hooks));
	stop_recording_switches(tracker);
}
