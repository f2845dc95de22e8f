/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUPIPE_TRIGGER_H
#define PMUPIPE_TRIGGER_H

#include "selection.h"
#include "trigger_state.h"
#include "writer.h"

struct pmupipe_condition {
	struct pmupipe_ioc_trigger trigger;
	u64 events;		/* a bit for each that it reads */
	u64 sent_numerator;	/* by samples between this tick and the last */
	u64 sent_denominator;
	u32 streak;		/* of ticks that met it, up to the trigger's */
};

/* The triggers on one CPU. It belongs to the ring's writer. */
struct pmupipe_watch {
	unsigned int nr;
	bool has_idled;		/* since the last tick */
	u64 tick_ns;		/* raw: the last tick, or 0 if its counts are still unsent */
	struct pmupipe_alarm *alarm;
	u64 total_met;
	struct pmupipe_condition conditions[PMUPIPE_MAX_TRIGGERS];
};

int pmupipe_watch_validate(const struct pmupipe_ioc_trigger *trigger,
			   const struct pmupipe_selection *selection);
void pmupipe_watch_begin(struct pmupipe_watch *watch, const struct pmupipe_selection *selection,
			 struct pmupipe_alarm *alarm);

/* Both come before the sample that sends the counts. */
void pmupipe_watch_tick(struct pmupipe_watch *watch, const struct pmupipe_journal *journal,
			u64 timestamp_ns, u64 late_ns);
void pmupipe_watch_extra_sample(struct pmupipe_watch *watch,
				const struct pmupipe_counters *counters);

#endif
