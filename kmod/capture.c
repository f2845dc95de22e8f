// SPDX-License-Identifier: GPL-2.0-only
/* A capture: joins a selection to rings, and follows CPU hotplug. */
#include <linux/cpu.h>
#include <linux/nospec.h>
#include <linux/slab.h>

#include "capture.h"
#include "multiplex.h"
#include "plan.h"

static int hotplug_state;

static struct pmupipe_sampler *sampler_of(struct pmupipe_capture *capture, unsigned int cpu)
{
	return per_cpu_ptr(capture->samplers, cpu);
}

/* Returns NULL unless @cpu, which comes from user space, has a ring. */
static struct pmupipe_sampler *find_sampler(struct pmupipe_capture *capture, unsigned long cpu)
{
	if (cpu >= nr_cpu_ids)
		return NULL;
	cpu = array_index_nospec(cpu, nr_cpu_ids);
	return cpumask_test_cpu(cpu, &capture->ring_cpus) ? sampler_of(capture, cpu) : NULL;
}

static void destroy_rings(struct pmupipe_capture *capture)
{
	unsigned int cpu;

	for_each_cpu(cpu, &capture->ring_cpus)
		pmupipe_ring_destroy(sampler_of(capture, cpu)->writer.ring);
	cpumask_clear(&capture->ring_cpus);
}

int pmupipe_capture_create_rings(struct pmupipe_capture *capture, const struct cpumask *cpus,
				 const struct pmupipe_ioc_rings *request)
{
	bool overwrites = request->flags & PMUPIPE_RINGS_OVERWRITE;
	const struct pmupipe_ring_options options = {
		.size = request->ring_bytes,
		.watermark = request->watermark_bytes,
		.readers = &capture->readers,
		.keep_from_ns = overwrites ? &capture->trigger_state.keep_from_ns : NULL,
	};
	struct pmupipe_ring *ring;
	unsigned int cpu;

	if (capture->ring_bytes)
		return -EEXIST;

	for_each_cpu(cpu, cpus) {
		ring = pmupipe_ring_create(cpu_to_node(cpu), &options);
		if (!ring) {
			destroy_rings(capture);
			return -ENOMEM;
		}
		pmupipe_sampler_init(sampler_of(capture, cpu), cpu, ring);
		cpumask_set_cpu(cpu, &capture->ring_cpus);
	}
	capture->overwrites = overwrites;
	/* The rings before their size. Pairs with published_ring_bytes(). */
	smp_store_release(&capture->ring_bytes, options.size);
	return 0;
}

static u32 published_ring_bytes(struct pmupipe_capture *capture)
{
	/* Pairs with pmupipe_capture_create_rings(). */
	return smp_load_acquire(&capture->ring_bytes);
}

int pmupipe_capture_mmap(struct pmupipe_capture *capture, struct vm_area_struct *vma)
{
	u32 ring_bytes = published_ring_bytes(capture);
	unsigned long stride = pmupipe_ring_map_pages(ring_bytes);
	struct pmupipe_sampler *sampler;

	sampler = ring_bytes ? find_sampler(capture, vma->vm_pgoff / stride) : NULL;
	if (!sampler)
		return -ENXIO;
	return pmupipe_ring_mmap(sampler->writer.ring, vma, vma->vm_pgoff % stride);
}

static bool is_readable(struct pmupipe_capture *capture)
{
	bool sampling = READ_ONCE(capture->sampling);
	const struct pmupipe_ring *ring;
	unsigned int cpu;

	if (!published_ring_bytes(capture) || capture->overwrites)
		return false;

	for_each_cpu(cpu, &capture->ring_cpus) {
		ring = sampler_of(capture, cpu)->writer.ring;
		/* With no more to come, the watermark would never be reached. */
		if (pmupipe_ring_unread(ring) >= (sampling ? ring->watermark : 1))
			return true;
	}
	return false;
}

__poll_t pmupipe_capture_poll(struct pmupipe_capture *capture)
{
	return (is_readable(capture) ? EPOLLIN | EPOLLRDNORM : 0) |
	       (pmupipe_trigger_has_fired(&capture->trigger_state) ? EPOLLPRI : 0);
}

static int check_rings(struct pmupipe_capture *capture, const struct pmupipe_selection *selection)
{
	unsigned int cpu;

	if (!cpumask_subset(pmupipe_selection_cpus(selection), &capture->ring_cpus))
		return -ENXIO;
	for_each_cpu(cpu, pmupipe_selection_cpus(selection))
		if (!pmupipe_sampler_can_start(sampler_of(capture, cpu)))
			return -ENOBUFS;
	return 0;
}

/* Goes on after an error, so that a restored selection gets back what it can. */
static int create_mux_threads(struct pmupipe_capture *capture, struct pmupipe_selection *selection)
{
	unsigned int cpu;
	int err = 0;

	if (!capture->started)
		return 0;
	for_each_cpu(cpu, pmupipe_selection_cpus(selection))
		err = pmupipe_mux_create(sampler_of(capture, cpu),
					 selection->counters[cpu]) ?: err;
	return err;
}

static void destroy_mux_threads(struct pmupipe_capture *capture)
{
	unsigned int cpu;

	for_each_cpu(cpu, &capture->ring_cpus)
		pmupipe_mux_destroy(sampler_of(capture, cpu));
}

static void start_samplers(struct pmupipe_capture *capture, bool resume)
{
	struct pmupipe_session session = {
		.selection = capture->selection,
		.trigger_state = &capture->trigger_state,
		.details = capture->tracker.details,
		.viewer = capture->tracker.viewer,
		.resume = resume,
	};
	unsigned int cpu;

	if (!capture->started)
		return;
	session.number = ++capture->nr_sessions;
	for_each_cpu(cpu, pmupipe_selection_cpus(capture->selection)) {
		struct pmupipe_sampler *sampler = sampler_of(capture, cpu);

		session.comm_cache = pmupipe_tracker_comm_cache(&capture->tracker, cpu);
		pmupipe_sampler_start(sampler, &session);
		pmupipe_mux_run(sampler);
	}
}

static void stop_samplers(struct pmupipe_capture *capture, enum pmupipe_state_reason reason)
{
	unsigned int cpu;

	if (!capture->started)
		return;
	for_each_cpu(cpu, pmupipe_selection_cpus(capture->selection)) {
		pmupipe_mux_destroy(sampler_of(capture, cpu));
		pmupipe_sampler_stop(sampler_of(capture, cpu), reason);
	}
}

static void update_sampling(struct pmupipe_capture *capture)
{
	WRITE_ONCE(capture->sampling, capture->started && capture->selection);
	if (!capture->sampling)
		wake_up_interruptible(&capture->readers);
}

/* The old events keep their rank in perf, so they win their counters back. */
static int swap_selection(struct pmupipe_capture *capture, struct pmupipe_selection **selection)
{
	int err;

	stop_samplers(capture, *selection ? PMUPIPE_STATE_RESELECT : PMUPIPE_STATE_STOP);
	pmupipe_selection_disable(capture->selection);

	err = pmupipe_selection_enable(*selection) ?: create_mux_threads(capture, *selection);
	if (err) {
		destroy_mux_threads(capture);
		pmupipe_selection_disable(*selection);
		pmupipe_selection_enable(capture->selection);
		create_mux_threads(capture, capture->selection);
	} else {
		swap(capture->selection, *selection);
		capture->generation++;
		if (capture->selection)
			capture->selection->generation = capture->generation;
	}

	start_samplers(capture, err);
	update_sampling(capture);
	return err;
}

/* Takes over @selection, also on failure. NULL selects nothing and cannot fail. */
int pmupipe_capture_select(struct pmupipe_capture *capture, struct pmupipe_selection *selection)
{
	int err = 0;

	down_write(&pmupipe_select_lock);
	cpus_read_lock();
	/* The old selection needs room too, in case it has to resume. */
	if (capture->started && selection)
		err = check_rings(capture, selection) ?: check_rings(capture, capture->selection);
	if (!err)
		err = pmupipe_selection_prepare(selection);
	if (!err)
		err = swap_selection(capture, &selection);
	pmupipe_selection_free(selection);
	cpus_read_unlock();
	up_write(&pmupipe_select_lock);
	return err;
}

int pmupipe_capture_start(struct pmupipe_capture *capture)
{
	int err;

	if (capture->started)
		return 0;
	if (!capture->ring_bytes)
		return -ENXIO;

	cpus_read_lock();
	capture->started = true;
	err = check_rings(capture, capture->selection) ?:
	      create_mux_threads(capture, capture->selection);
	if (err) {
		destroy_mux_threads(capture);
		capture->started = false;
	} else {
		update_sampling(capture);
		start_samplers(capture, false);
	}
	cpus_read_unlock();
	return err;
}

void pmupipe_capture_stop(struct pmupipe_capture *capture)
{
	cpus_read_lock();
	stop_samplers(capture, PMUPIPE_STATE_STOP);
	capture->started = false;
	update_sampling(capture);
	cpus_read_unlock();
}

void pmupipe_capture_flush(struct pmupipe_capture *capture)
{
	unsigned int cpu;

	if (!capture->started)
		return;
	cpus_read_lock();
	for_each_cpu_and(cpu, pmupipe_selection_cpus(capture->selection), cpu_online_mask)
		pmupipe_sampler_flush(sampler_of(capture, cpu));
	cpus_read_unlock();
}

int pmupipe_capture_stats(struct pmupipe_capture *capture, struct pmupipe_ioc_stats *stats)
{
	struct pmupipe_sampler *sampler = find_sampler(capture, stats->cpu);

	if (!sampler)
		return -ENXIO;

	cpus_read_lock();
	pmupipe_sampler_stats(sampler, stats);
	stats->out_nr_sets = 0;
	if (cpumask_test_cpu(sampler->cpu, pmupipe_selection_cpus(capture->selection)))
		stats->out_nr_sets = capture->selection->counters[sampler->cpu]->nr_sets;
	cpus_read_unlock();
	return 0;
}

static int capture_cpu_online(unsigned int cpu, struct hlist_node *node)
{
	struct pmupipe_capture *capture = hlist_entry(node, struct pmupipe_capture, hotplug);

	if (!cpumask_test_cpu(cpu, pmupipe_selection_cpus(capture->selection)))
		return 0;

	/* Never hold the CPU back: the state packet says what is counted. */
	pmupipe_counters_create_events(capture->selection->counters[cpu]);
	pmupipe_plan_enable(capture->selection->counters[cpu]);
	if (capture->started) {
		pmupipe_mux_create(sampler_of(capture, cpu), capture->selection->counters[cpu]);
		pmupipe_sampler_online(sampler_of(capture, cpu));
		pmupipe_mux_run(sampler_of(capture, cpu));
	}
	return 0;
}

/* Going offline would detach the events for good, and migrate the timer. */
static int capture_cpu_offline(unsigned int cpu, struct hlist_node *node)
{
	struct pmupipe_capture *capture = hlist_entry(node, struct pmupipe_capture, hotplug);

	if (!cpumask_test_cpu(cpu, pmupipe_selection_cpus(capture->selection)))
		return 0;

	if (capture->started) {
		pmupipe_mux_destroy(sampler_of(capture, cpu));
		pmupipe_sampler_offline(sampler_of(capture, cpu));
	}
	pmupipe_counters_release_events(capture->selection->counters[cpu]);
	return 0;
}

struct pmupipe_capture *pmupipe_capture_create(void)
{
	struct pmupipe_capture *capture = kzalloc(sizeof(*capture), GFP_KERNEL_ACCOUNT);

	if (!capture)
		return NULL;

	mutex_init(&capture->lock);
	init_waitqueue_head(&capture->readers);
	pmupipe_trigger_state_init(&capture->trigger_state, &capture->readers);
	capture->samplers = alloc_percpu_gfp(struct pmupipe_sampler, GFP_KERNEL_ACCOUNT);
	if (!capture->samplers ||
	    cpuhp_state_add_instance_nocalls(hotplug_state, &capture->hotplug)) {
		free_percpu(capture->samplers);
		kfree(capture);
		return NULL;
	}
	capture->tracker.samplers = capture->samplers;
	return capture;
}

void pmupipe_capture_destroy(struct pmupipe_capture *capture)
{
	pmupipe_capture_select(capture, NULL);
	cpuhp_state_remove_instance_nocalls(hotplug_state, &capture->hotplug);
	pmupipe_tracker_destroy(&capture->tracker);
	pmupipe_trigger_state_destroy(&capture->trigger_state);
	destroy_rings(capture);
	free_percpu(capture->samplers);
	mutex_destroy(&capture->lock);
	kfree(capture);
}

int __init pmupipe_capture_init(void)
{
	hotplug_state = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "pmupipe/capture:online",
						capture_cpu_online, capture_cpu_offline);
	return min(hotplug_state, 0);
}

void pmupipe_capture_exit(void)
{
	cpuhp_remove_multi_state(hotplug_state);
}
