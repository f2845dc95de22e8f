/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUPIPE_CAPTURE_H
#define PMUPIPE_CAPTURE_H

#include <linux/fs.h>
#include <linux/mutex.h>
#include <linux/poll.h>

#include "sampler.h"
#include "selection.h"
#include "tracker.h"

/*
 * One open file.
 *
 * Lock order: @lock, pmupipe_select_lock, the CPU hotplug lock. @selection and
 * @started change under the first and the last, so hotplug callbacks read them with
 * no lock of ours. User memory is touched under @lock alone, which mmap() therefore
 * must not take: it and poll() find the rings published through @ring_bytes.
 */
struct pmupipe_capture {
	struct mutex lock;	/* serialises the ioctls */
	struct pmupipe_selection *selection;	/* NULL: nothing selected */
	u32 generation;
	u64 nr_sessions;
	bool started;
	bool sampling;		/* started with a selection; for poll() */

	u32 ring_bytes;		/* 0 until the rings exist */
	bool overwrites;
	struct cpumask ring_cpus;
	struct pmupipe_sampler __percpu *samplers;
	struct pmupipe_tracker tracker;

	struct pmupipe_trigger_state trigger_state;
	wait_queue_head_t readers;
	struct hlist_node hotplug;
};

struct pmupipe_capture *pmupipe_capture_create(void);
void pmupipe_capture_destroy(struct pmupipe_capture *capture);
int pmupipe_capture_mmap(struct pmupipe_capture *capture, struct vm_area_struct *vma);
__poll_t pmupipe_capture_poll(struct pmupipe_capture *capture);

/* These need the capture's lock. */
int pmupipe_capture_create_rings(struct pmupipe_capture *capture, const struct cpumask *cpus,
				 const struct pmupipe_ioc_rings *request);
int pmupipe_capture_select(struct pmupipe_capture *capture, struct pmupipe_selection *selection);
int pmupipe_capture_start(struct pmupipe_capture *capture);
void pmupipe_capture_stop(struct pmupipe_capture *capture);
void pmupipe_capture_flush(struct pmupipe_capture *capture);
int pmupipe_capture_stats(struct pmupipe_capture *capture, struct pmupipe_ioc_stats *stats);

int pmupipe_capture_init(void);
void pmupipe_capture_exit(void);

#endif
