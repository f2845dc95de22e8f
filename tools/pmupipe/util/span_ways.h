/* SPDX-License-Identifier: MIT */
/* How spans read their counters, in words. */
#ifndef UTIL_SPAN_WAYS_H
#define UTIL_SPAN_WAYS_H

#include <stddef.h>

#include "codec/span_limits.h"

#define NR_SPAN_WAYS		(PMUPIPE_WAY_PERF + 1)
#define NR_SPAN_OBSTACLES	(PMUPIPE_OBSTACLE_DESCRIPTORS + 1)

/* NULL for a number that is no way. */
static inline const char *span_way_name(enum pmupipe_span_way way)
{
	static const char *const names[NR_SPAN_WAYS] = {
		"none", "direct", "module", [PMUPIPE_WAY_PERF] = "perf",
	};

	return names[way];
}

/* The cause, and its fix. */
static inline const char *span_obstacle_text(enum pmupipe_span_obstacle obstacle)
{
	static const char *const texts[NR_SPAN_OBSTACLES] = {
		NULL,
		"they were ruled out: leave out --span-counters",
		"user-space reads are off: run 'sysctl kernel.perf_user_access=1'",
		"the cores are of more than one type, where only the module's way is safe",
		"perf_event_open() was refused: lower kernel.perf_event_paranoid, and use :u",
		"too few counters are free: select fewer events, or add --no-pmu",
		"the kernel has no Arm core PMU: leave out -e",
		"the PMU has no overflow interrupt, so only the module's way is exact",
		"reading the registers took longer than the module here, as in a virtual machine",
		"a descriptor for each thread would leave the program too few: raise ulimit -n",
	};

	return texts[obstacle];
}

#endif
