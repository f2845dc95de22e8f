// SPDX-License-Identifier: GPL-2.0-only
/*
 * The thread that gives each set of one CPU its turn; enabling an event sleeps.
 *
 * It is a real-time thread, because a worker would wait for the scheduler's tick
 * or for the load to pause, and could be preempted while no set counts. It waits
 * for no lock of ours nor for the hotplug lock, so it can be stopped under any.
 */
#include <linux/kthread.h>
#include <linux/random.h>
#include <linux/sched.h>

#include "multiplex.h"

/* Where a change is slow, as under a hypervisor, the mean turn grows with its cost. */
#define INTERVAL_MIN_NS	(2 * NSEC_PER_MSEC)
#define INTERVAL_MAX_NS	(16 * NSEC_PER_MSEC)
#define INTERVAL_PER_COST	200
/* Changes in the running mean of that cost: enough that no one set decides it. */
#define COST_WEIGHT	16

/* Random, so that no set keeps step with the ticks or with a periodic load. */
static ktime_t draw_interval(s64 cost_ns)
{
	u32 mean_ns = clamp_t(s64, INTERVAL_PER_COST * cost_ns, INTERVAL_MIN_NS, INTERVAL_MAX_NS);

	return mean_ns / 2 + reciprocal_scale(get_random_u32(), mean_ns);
}

static void change_set(struct pmupipe_sampler *sampler)
{
	struct pmupipe_counters *counters = sampler->writer.counters;
	unsigned int next = (counters->set + 1) % counters->nr_sets;

	/* Or a selection that is being tried would find our counters free. */
	if (!down_read_trylock(&pmupipe_select_lock))
		return;
	if (pmupipe_sampler_rotate_out(sampler, next)) {
		pmupipe_counters_disable(counters, counters->planned & ~counters->sets[next]);
		pmupipe_counters_enable(counters, counters->sets[next]);
		pmupipe_sampler_rotate_in(sampler);
	}
	up_read(&pmupipe_select_lock);
}

static int rotate(void *sampler)
{
	s64 cost_ns = 0;
	ktime_t time;

	for (;;) {
		time = draw_interval(cost_ns);
		set_current_state(TASK_INTERRUPTIBLE);
		if (kthread_should_stop())
			break;
		if (schedule_hrtimeout(&time, HRTIMER_MODE_REL_PINNED))
			continue;

		time = ktime_get();
		change_set(sampler);
		cost_ns += (ktime_get() - time - cost_ns) / COST_WEIGHT;
	}
	__set_current_state(TASK_RUNNING);
	return 0;
}

/* Before the sampler is armed. After an error, its states list the current set alone. */
int pmupipe_mux_create(struct pmupipe_sampler *sampler, struct pmupipe_counters *counters)
{
	struct task_struct *thread;

	counters->rotates = false;
	if (counters->nr_sets < 2 || !cpu_online(sampler->cpu))
		return 0;

	thread = kthread_create_on_node(rotate, sampler, cpu_to_node(sampler->cpu), "pmupipe/%u",
					sampler->cpu);
	if (IS_ERR(thread))
		return PTR_ERR(thread);
	kthread_bind(thread, sampler->cpu);
	sched_set_fifo(thread);
	sampler->mux_thread = thread;
	counters->rotates = true;
	return 0;
}

/* Once the sampler is armed. */
void pmupipe_mux_run(struct pmupipe_sampler *sampler)
{
	if (sampler->mux_thread)
		wake_up_process(sampler->mux_thread);
}

/* Before the sampler is disarmed. A change of sets that has begun is completed. */
void pmupipe_mux_destroy(struct pmupipe_sampler *sampler)
{
	unsigned int here = raw_smp_processor_id();

	if (!sampler->mux_thread)
		return;
	/* On its own CPU, a task of higher priority could keep it from ever ending. */
	if (here != sampler->cpu)
		set_cpus_allowed_ptr(sampler->mux_thread, cpumask_of(here));
	kthread_stop(sampler->mux_thread);
	sampler->mux_thread = NULL;
}
