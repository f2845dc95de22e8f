/* SPDX-License-Identifier: MIT */
/* The options of "record --flight". */
#ifndef RECORD_FLIGHT_OPTIONS_H
#define RECORD_FLIGHT_OPTIONS_H

#include "conditions.h"

enum {
	OPT_FLIGHT = 768,
	OPT_TRIGGER,
	OPT_AFTER,
	OPT_MIN_INTERVAL,
	OPT_MAX_CAPTURES,
	OPT_MAX_BYTES,
};

struct flight_options {
	uint64_t history_ns;	/* 0 for an ordinary recording */
	uint64_t after_ns;
	uint64_t min_interval_ns;
	unsigned int max_captures;
	uint64_t max_bytes;
	struct conditions conditions;
	unsigned int given;	/* a bit for each option, from OPT_FLIGHT */
};

/* False if it is none of these. */
bool flight_options_take(struct flight_options *options, int option, const char *value);
/* Fills in the defaults, and refuses what makes no sense. */
void flight_options_check(struct flight_options *options);
/* For each CPU. @wanted_bytes is 0 for the default; one that is too small ends the program. */
uint64_t flight_ring_bytes(const struct flight_options *options, uint64_t wanted_bytes,
			   uint64_t period_ns, unsigned int nr_events, bool has_switches);

#endif
