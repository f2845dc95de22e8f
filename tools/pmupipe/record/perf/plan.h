/* SPDX-License-Identifier: MIT */
/* Which perf events a recording takes, and how they are grouped. */
#ifndef RECORD_PERF_PLAN_H
#define RECORD_PERF_PLAN_H

#include "machine.h"
#include "record/settings.h"

/* What is counted, in this order wherever there is an array of counts. */
enum column { COLUMN_MINOR_FAULTS, FIRST_EVENT_COLUMN };
#define MAX_COLUMNS	(FIRST_EVENT_COLUMN + PMUPIPE_MAX_EVENTS)

struct plan {
	const struct machine *machine;
	struct pmupipe_event_list events;
	/* By event. Group 0 is that of the clock, which also has the faults. */
	unsigned int groups[PMUPIPE_MAX_EVENTS];
	unsigned int nr_groups;
	uint64_t period_ns;
	bool is_of_program;	/* and not of whole CPUs */
	bool inherits;		/* what its threads start is counted too */
	bool has_switches;
	bool has_ips;
	bool has_stacks;
	/* Each tick has its group's counts, as does each switch of a whole CPU. */
	bool ticks_have_counts;
};

/* Ends the program if it asks for what perf events cannot give. */
void plan_make(struct plan *plan, const struct machine *machine,
	       const struct record_settings *settings);
/* Whether those that the cores have can all count at once. */
bool plan_fits(const struct machine *machine, const char *events);

static inline size_t plan_columns(const struct plan *plan)
{
	return FIRST_EVENT_COLUMN + plan->events.nr;
}

#endif
