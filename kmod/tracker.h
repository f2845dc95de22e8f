/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUPIPE_TRACKER_H
#define PMUPIPE_TRACKER_H

#include "task_counts.h"

/* What a capture needs in order to follow threads. It costs nothing until it is attached. */
struct pmupipe_tracker {
	struct pmupipe_sampler __percpu *samplers;
	struct pmupipe_task_counts *task_counts;		/* NULL until attached */
	struct pmupipe_comm_cache __percpu *comm_caches;	/* NULL without switches */
	struct pid_namespace *ns;				/* of the comm caches */
	u32 details;						/* PMUPIPE_SWITCHES_* */
	struct pmupipe_viewer viewer;				/* who asked for them */
};

bool pmupipe_tracker_available(void);

/* These sleep, and must not be called with the CPU hotplug lock. */
int pmupipe_tracker_attach(struct pmupipe_tracker *tracker);
void pmupipe_tracker_destroy(struct pmupipe_tracker *tracker);
/* The samplers must be stopped. */
int pmupipe_tracker_record_switches(struct pmupipe_tracker *tracker, u32 details);

static inline struct pmupipe_comm_cache *
pmupipe_tracker_comm_cache(const struct pmupipe_tracker *tracker, unsigned int cpu)
{
	return tracker->comm_caches ? per_cpu_ptr(tracker->comm_caches, cpu) : NULL;
}

void pmupipe_tracker_init(void);

#endif
