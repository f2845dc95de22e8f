/* SPDX-License-Identifier: MIT */
/* The command line of "pmupipe record". */
#ifndef RECORD_SETTINGS_H
#define RECORD_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "model/metrics/sources.h"
#include "record/flight/options.h"
#include "record/server/users.h"

enum {
	OPT_PERIOD = 256,
	OPT_BUFFER_SIZE,
	OPT_DURATION,
	OPT_SOCKET,
	OPT_SPAN_COUNTERS,
	OPT_NO_PMU,
	OPT_NO_MULTIPLEX,
	OPT_IO_URING,
	OPT_SKIP_IDLE,
	OPT_ALLOW_USER,
	OPT_TIMELINE,
};

struct record_settings {
	char *events;		/* NULL for the default */
	struct metric_options metrics;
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
	const char *socket;	/* NULL for the default */
	unsigned int span_ways;	/* those allowed, of &enum pmupipe_span_way */
	struct allowed_users allowed;
	struct flight_options flight;
	bool adds_default_events;	/* @events are only those of the triggers */
	bool spares_isolated;	/* CPUs, unless they are named */
	bool timeline;
	bool skip_idle;
	bool no_pmu;
	bool no_multiplex;
	bool io_uring;
	bool no_threads;
};

/* Refuses whatever is wrong on any machine, and turns metrics into events. */
void record_settings_parse(struct record_settings *settings, int argc, char **argv);
/* Its steps, for another command that takes some of these options. */
void record_settings_take(struct record_settings *settings, int option);
void record_settings_check(struct record_settings *settings);
void record_settings_free(struct record_settings *settings);

#endif
