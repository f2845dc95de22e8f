/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUPIPE_TRACKER_H
#define PMUPIPE_TRACKER_H

#include "task_counts.h"

/* What a capture needs in order to follow threads. It costs nothing until it is attached. */
struct pmupipe_tracker {
	struct pmupipe_sampler __percpu *samplers;
	struct pmupipe_tally *tally;			/* NULL until attached */
	struct pmupipe_roster __percpu *rosters;	/* NULL unless switches are recorded */
	struct pid_namespace *ns;			/* of the rosters */
};

bool pmupipe_tracker_available(void);

/* These sleep, and must not be called with the CPU hotplug lock. */
int pmupipe_tracker_attach(struct pmupipe_tracker *tracker);
void pmupipe_tracker_destroy(struct pmupipe_tracker *tracker);
/* The samplers must be stopped. */
int pmupipe_tracker_record_switches(struct pmupipe_tracker *tracker, bool on);

static inline struct pmupipe_roster *pmupipe_tracker_roster(const struct pmupipe_tracker *tracker,
							    unsigned int cpu)
{
	return tracker->rosters ? per_cpu_ptr(tracker->rosters, cpu) : NULL;
}

void pmupipe_tracker_init(void);

#endif
