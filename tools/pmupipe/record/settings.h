/* SPDX-License-Identifier: MIT */
/* What is to be recorded, and how. */
#ifndef RECORD_SETTINGS_H
#define RECORD_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "codec/events.h"
#include "record/flight/options.h"
#include "record/server/users.h"

enum source_choice { SOURCE_AUTO, SOURCE_MODULE, SOURCE_PERF };

struct record_settings {
	enum source_choice source;
	char *events;		/* of the cores. NULL for the default, unless there are: */
	struct pmupipe_event_list software_events;
	char **metric_notes;
	size_t nr_metric_notes;
	const char *cpus;	/* NULL for all */
	char *unisolated_cpus;	/* what @cpus points to, if we have chosen them */
	uint64_t period_ns;
	uint64_t buffer_bytes;	/* 0 for the default */
	uint64_t duration_ns;	/* 0 for no limit */
	uint64_t delay_ns;
	const char *output;
	char **command;		/* ends with NULL, perhaps at once */
	pid_t *pids;		/* a list, or NULL. With these, the command only sets the end */
	pid_t *tids;		/* the same. Their processes are among the pids */
	char *cgroup;		/* its path, or NULL for none */
	const char *socket;	/* NULL for the default */
	unsigned int span_ways;	/* those allowed, of &enum pmupipe_span_way */
	struct allowed_users allowed;
	struct flight_options flight;
	bool adds_default_events;	/* @events are only those of the triggers */
	bool spares_isolated;	/* CPUs, unless they are named */
	bool all_processes;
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

/* Whether the command is what is recorded. */
static inline bool records_command(const struct record_settings *settings)
{
	return *settings->command && !settings->pids;
}

static inline bool wants_ips(const struct record_settings *settings)
{
	return settings->wants_states && !settings->no_threads && !settings->no_pc &&
	       !settings->no_pmu;
}

#endif
