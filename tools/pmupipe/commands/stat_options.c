// SPDX-License-Identifier: MIT
#include <string.h>

#include "base/clock.h"
#include "stat_options.h"
#include "util/text.h"

/* Switches do the counting. A tick only bounds what a full ring leaves unattributed. */
#define PERIOD_NS		(100 * NS_PER_MS)
/* With perf events, it is the ticks that tell threads apart. */
#define PER_THREAD_PERIOD_NS	NS_PER_MS
#define MIN_INTERVAL_NS		(10 * NS_PER_MS)

static void check(struct stat_options *options)
{
	struct record_settings *settings = &options->record.settings;
	bool has_process = settings->pids || settings->tids;

	options->of_cpus = !has_process && (settings->all_processes || settings->cpus);
	if (!*settings->command && !has_process && !options->of_cpus)
		errx(EXIT_USAGE, "no command: name one, as in 'pmupipe stat -- ls', or give -p or -a");
	if (options->nr_repeats > 1 && !*settings->command)
		errx(EXIT_USAGE, "-r repeats a command: name one after --");
	if (options->nr_repeats > 1 &&
	    (options->interval_ns || options->per_cpu || options->per_thread))
		errx(EXIT_USAGE, "-r gives the mean of the totals: leave out -I, -A and --per-thread");
	if (options->per_cpu && (options->per_thread || !options->of_cpus))
		errx(EXIT_USAGE, "-A is for whole CPUs: give -a or -C, without -p and --per-thread");
	if (options->separator && options->json)
		errx(EXIT_USAGE, "-x and --json are two formats: choose one");
	if (options->separator && !*options->separator)
		errx(EXIT_USAGE, "-x needs a separator, as in -x,");
	if (options->separator && !strcmp(options->separator, "\\t"))
		options->separator = "\t";
	if (options->nr_intervals && !options->interval_ns)
		errx(EXIT_USAGE, "--interval-count needs their length, as in -I 1000");
	if (options->interval_ns && options->interval_ns < MIN_INTERVAL_NS)
		errx(EXIT_USAGE, "an interval of %s is too short: give -I at least 10 (ms)",
		     as_duration(options->interval_ns).text);
	if (options->log_fd && settings->output)
		errx(EXIT_USAGE, "-o and --log-fd exclude each other: choose one");
}

void stat_options_parse(struct stat_options *options, int argc, char **argv)
{
	struct record_settings *settings = &options->record.settings;
	const struct command_option table[] = {
		OPT_PROSE("Usage: pmupipe stat [OPTIONS] [-- CMD...]\n"
			  "Prints what CMD and its children count. It writes no capture.\n"),
		OPT_EVENTS(&options->record, "also these, like ipc,cache,branch,topdown"),
		OPT_COUNT('r', "repeat", "N", &options->nr_repeats,
			  "run CMD N times, and show the mean and the spread"),
		OPT_PID(settings, "count running processes, for as long as CMD runs"),
		OPT_FLAG('a', "all-cpus", &settings->all_processes, "count whole CPUs instead"),
		OPT_TEXT('C', "cpu", "CPUS", &settings->cpus, "the same for these, like 0,2-3"),
		OPT_FLAG('A', "no-aggr", &options->per_cpu, "show each CPU"),
		OPT_FLAG(0, "per-thread", &options->per_thread, "show each thread"),
		OPT_U64('I', "interval-print", "TIME", parse_milliseconds_ns, &options->interval_ns,
			"print each interval; a bare number is in ms"),
		OPT_COUNT(0, "interval-count", "N", &options->nr_intervals, "stop after N of them"),
		OPT_DELAY(settings),
		OPT_U64(0, "timeout", "TIME", parse_milliseconds_ns, &settings->duration_ns,
			"stop counting after this long"),
		OPT_TEXT('x', "field-separator", "SEP", &options->separator,
			 "CSV, with the fields of perf stat -x"),
		OPT_FLAG('j', "json", &options->json, "one object for the run or each interval"),
		OPT_TEXT('o', "output", "FILE", &settings->output, "write the totals there"),
		OPT_FLAG(0, "append", &options->appends, "add to that file"),
		OPT_COUNT(0, "log-fd", "FD", &options->log_fd, "or there; 2 is standard error"),
		OPT_BUFFER_SIZE(settings),
		OPT_AS_EVER('B', "big-num"),
		OPT_AS_EVER(0, "scale"),
		{},
	};

	*options = (struct stat_options) { .record.settings.needs_threads = true, .nr_repeats = 1 };
	settings->command = parse_options(argc, argv, table, true);
	settings->period_ns = options->per_thread ? PER_THREAD_PERIOD_NS : PERIOD_NS;
	check(options);
	record_options_check(&options->record);
}
