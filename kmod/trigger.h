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
struct pmupipe_triggers {
	unsigned int nr;
	bool has_idled;		/* since the last tick */
	u64 tick_ns;		/* raw: the last tick, or 0 if its counts are still unsent */
	struct pmupipe_trigger_state *trigger_state;
	u64 total_met;
	struct pmupipe_condition conditions[PMUPIPE_MAX_TRIGGERS];
};

int pmupipe_trigger_validate(const struct pmupipe_ioc_trigger *trigger,
			     const struct pmupipe_selection *selection);
void pmupipe_triggers_begin(struct pmupipe_triggers *triggers,
			    const struct pmupipe_selection *selection,
			    struct pmupipe_trigger_state *trigger_state);

/* The least delay that a trigger watches for, or U64_MAX. */
u64 pmupipe_triggers_least_late_ns(const struct pmupipe_triggers *triggers);

/* Both come before the sample that sends the counts. */
void pmupipe_triggers_tick(struct pmupipe_triggers *triggers, const struct pmupipe_writer *writer,
			   u64 timestamp_ns, u64 late_ns);
void pmupipe_triggers_extra_sample(struct pmupipe_triggers *triggers,
				   const struct pmupipe_counters *counters);

#endif
