/* SPDX-License-Identifier: MIT */
/* perf's software events. No ring has them: the reader works them out from switches and faults. */
#ifndef UTIL_SOFTWARE_EVENTS_H
#define UTIL_SOFTWARE_EVENTS_H

#include <stdbool.h>

#include "codec/events.h"

/* Their codes in a capture, above those of any core. */
enum software_event {
	FIRST_SOFTWARE = 0x10000,
	SOFTWARE_TASK_CLOCK = FIRST_SOFTWARE,
	SOFTWARE_CPU_CLOCK,
	SOFTWARE_PAGE_FAULTS,
	SOFTWARE_MINOR_FAULTS,
	SOFTWARE_MAJOR_FAULTS,
	SOFTWARE_CONTEXT_SWITCHES,
	SOFTWARE_CPU_MIGRATIONS,
};

struct software_name {
	const char *name;
	enum software_event code;
	const char *description;
};

/* Ends with an empty one. */
extern const struct software_name software_names[];

static inline bool is_software(uint32_t code)
{
	return code >= FIRST_SOFTWARE;
}

/* These count nanoseconds. */
static inline bool is_clock(uint32_t code)
{
	return code == SOFTWARE_TASK_CLOCK || code == SOFTWARE_CPU_CLOCK;
}

static inline bool is_fault(uint32_t code)
{
	return code >= SOFTWARE_PAGE_FAULTS && code <= SOFTWARE_MAJOR_FAULTS;
}

/* Moves them from the text *@events, which becomes NULL if nothing else is left, to @list. */
void software_events_take(struct pmupipe_event_list *list, char **events);

#endif
