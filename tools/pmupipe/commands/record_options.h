/* SPDX-License-Identifier: MIT */
/* The command line of "pmupipe record", of which other commands take a part. */
#ifndef COMMANDS_RECORD_OPTIONS_H
#define COMMANDS_RECORD_OPTIONS_H

#include "model/metrics/sources.h"
#include "options.h"
#include "record/settings.h"

/* The options that several commands have. */
option_fn option_add_spec, option_allow_user, option_set_source, option_add_pids, option_add_tids;

#define OPT_SPEC(metrics) \
	OPT_CALLBACK(0, "spec", "FILE", option_add_spec, metrics, \
		     "Arm's JSON file with a core's own events and metrics")
#define OPT_METRICS(metrics, help) \
	OPT_LIST('M', "metrics", "NAMES", &(metrics)->names, help), OPT_SPEC(metrics)
#define OPT_EVENTS(options, metrics_help) \
	OPT_LIST('e', "event", "EVENTS", &(options)->settings.events, \
		 "like cycles,instructions:u,page-faults,r11\n" \
		 "(a few that this machine can count)\n" \
		 "too many take turns, in which {a,b} count together"), \
	OPT_METRICS(&(options)->metrics, metrics_help), \
	OPT_FLAG(0, "no-multiplex", &(options)->settings.no_multiplex, \
		 "refuse more events than counters, rather than estimate"), \
	OPT_SOURCE(&(options)->settings)
#define OPT_SOURCE(settings) \
	OPT_CALLBACK(0, "source", "SOURCE", option_set_source, settings, \
		     "module, perf, or auto for the module if it opens")
#define OPT_PID(settings, help) \
	OPT_CALLBACK('p', "pid", "PIDS", option_add_pids, settings, help), \
	OPT_CALLBACK('t', "tid", "TIDS", option_add_tids, settings, "the same for threads alone")
#define OPT_DELAY(settings) \
	OPT_U64('D', "delay", "TIME", parse_milliseconds_ns, &(settings)->delay_ns, \
		"leave out the beginning; a bare number is in ms")
/* One of perf's that asks for what we do anyway. */
#define OPT_AS_EVER(letter, word)	OPT_FLAG(letter, word, &(bool) { false }, NULL)
#define OPT_BUFFER_SIZE(settings) \
	OPT_U64(0, "buffer-size", "SIZE", parse_bytes, &(settings)->buffer_bytes, \
		"of each CPU's ring, from 8K to 256M (1M)")
#define OPT_DURATION(settings) \
	OPT_U64(0, "duration", "TIME", parse_duration_ns, &(settings)->duration_ns, \
		"stop after this long")
#define OPT_CLIENTS(settings, socket_help) \
	OPT_TEXT(0, "socket", "PATH", &(settings)->socket, socket_help), \
	OPT_CALLBACK(0, "allow-user", "USER", option_allow_user, &(settings)->allowed, \
		     "take this user's programs as clients too")

struct record_options {
	struct record_settings settings;
	struct metric_options metrics;
};

/* Refuses whatever is wrong on any machine, and turns metrics into events. */
void record_options_parse(struct record_options *options, int argc, char **argv);
/* Its last step, for another command. */
void record_options_check(struct record_options *options);
void record_options_free(struct record_options *options);

/* From -e, -M and the specs to events that the library takes, and notes that define metrics. */
void event_plan_make(struct record_options *options);

#endif
