/* SPDX-License-Identifier: MIT */
/* What is to be recorded, and how. */
#ifndef RECORD_SETTINGS_H
#define RECORD_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "record/flight/options.h"
#include "record/server/users.h"

struct record_settings {
	char *events;		/* NULL for the default */
	char **metric_notes;
	size_t nr_metric_notes;
	const char *cpus;	/* NULL for all */
	char *unisolated_cpus;	/* what @cpus points to, if we have chosen them */
	uint64_t period_ns;
	uint64_t buffer_bytes;	/* 0 for the default */
	uint64_t duration_ns;	/* 0 for no limit */
	const char *output;
	char **command;		/* ends with NULL, perhaps at once */
	pid_t pid;		/* 0 for none */
	char *cgroup;		/* its path, or NULL for none */
	const char *socket;	/* NULL for the default */
	unsigned int span_ways;	/* those allowed, of &enum pmupipe_span_way */
	struct allowed_users allowed;
	struct flight_options flight;
	bool adds_default_events;	/* @events are only those of the triggers */
	bool spares_isolated;	/* CPUs, unless they are named */
	bool timeline;
	bool operators;
	bool skip_idle;
	bool no_pmu;
	bool no_multiplex;
	bool io_uring;
	bool no_threads;
	bool needs_threads;	/* to do without them is no option */
	bool compresses;
	bool wants_states;	/* of threads; and unless @no_pc, program counters */
	bool no_pc;
	bool wants_stacks;
};

static inline bool wants_ips(const struct record_settings *settings)
{
	return settings->wants_states && !settings->no_threads && !settings->no_pc &&
	       !settings->no_pmu;
}

#endif
