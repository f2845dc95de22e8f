/* SPDX-License-Identifier: MIT */
/* The options of "record --flight". */
#ifndef RECORD_FLIGHT_OPTIONS_H
#define RECORD_FLIGHT_OPTIONS_H

#include "conditions.h"

#define NOT_GIVEN	UINT64_MAX

struct flight_options {
	uint64_t history_ns;	/* 0 for an ordinary recording */
	uint64_t after_ns;	/* this and the next start as NOT_GIVEN */
	uint64_t min_interval_ns;
	unsigned int max_captures;
	uint64_t max_bytes;
	struct conditions conditions;
	bool has_triggers;
};

/* Fills in the defaults, and refuses what makes no sense. */
void flight_options_check(struct flight_options *options);
/* For each CPU. @wanted_bytes is 0 for the default; one that is too small ends the program. */
uint64_t flight_ring_bytes(const struct flight_options *options, uint64_t wanted_bytes,
			   uint64_t period_ns, size_t sample_bytes, unsigned int nr_events,
			   bool has_switches);

#endif
