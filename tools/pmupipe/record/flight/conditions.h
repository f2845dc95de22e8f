/* SPDX-License-Identifier: MIT */
/* What users give to --trigger. */
#ifndef RECORD_FLIGHT_CONDITIONS_H
#define RECORD_FLIGHT_CONDITIONS_H

#include <stddef.h>

#include "pmupipe_ioctl.h"
#include "util/notes.h"

/* For the module to judge. */
struct tick_condition {
	const char *text;
	char *events[2];	/* numerator and denominator; either may be NULL */
	struct pmupipe_ioc_trigger trigger;
};

struct span_condition {
	char *pattern;
	uint64_t limit_ns;
};

/* Starts as all zero. */
struct conditions {
	struct tick_condition ticks[PMUPIPE_MAX_TRIGGERS];
	unsigned int nr_ticks;
	struct span_condition *spans;
	size_t nr_spans;
};

/* Ends the program on failure. */
void conditions_add(struct conditions *conditions, const char *text);
/* Adds to a list of events, which may be NULL, those that it lacks for the conditions. */
void conditions_extend_events(const struct conditions *conditions, char **events);
/* The least for a span of that name, or UINT64_MAX. */
uint64_t conditions_span_limit_ns(const struct conditions *conditions, const char *name);
struct trigger conditions_explain(const struct conditions *conditions,
				  const struct pmupipe_ioc_alarm *alarm, uint64_t period_ns);
void conditions_free(struct conditions *conditions);

#endif
