/* SPDX-License-Identifier: MIT */
/* The command line of "pmupipe record", of which other commands take a part. */
#ifndef COMMANDS_RECORD_OPTIONS_H
#define COMMANDS_RECORD_OPTIONS_H

#include "model/metrics/sources.h"
#include "record/settings.h"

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

/* What the commands that count have alike, for their help and for getopt. */
#define EVENT_OPTIONS_HELP(metrics)							\
	"  -e, --event EVENTS   like cycles,instructions:u,l1d_cache_refill,r11\n"	\
	"                       (a few that this machine can count)\n"			\
	"  -M, --metrics NAMES  " metrics "\n"						\
	"  --spec FILE          Arm's JSON file with this core's own events and metrics\n" \
	"  --no-multiplex       refuse more events than counters, rather than estimate\n"
#define EVENT_OPTIONS							\
	{ "event", required_argument, NULL, 'e' },			\
	{ "metrics", required_argument, NULL, 'M' },			\
	{ "spec", required_argument, NULL, OPT_SPEC },			\
	{ "no-multiplex", no_argument, NULL, OPT_NO_MULTIPLEX }

struct record_options {
	struct record_settings settings;
	struct metric_options metrics;
};

/* Refuses whatever is wrong on any machine, and turns metrics into events. */
void record_options_parse(struct record_options *options, int argc, char **argv);
/* Its steps, for another command. */
void record_options_take(struct record_options *options, int option);
void record_options_check(struct record_options *options);
void record_options_free(struct record_options *options);

/* From -e, -M and the specs to events that the library takes, and notes that define metrics. */
void event_plan_make(struct record_options *options);

#endif
