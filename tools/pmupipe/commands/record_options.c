// SPDX-License-Identifier: MIT
#include <errno.h>

#include "base/clock.h"
#include "codec/events.h"
#include "device/cpus.h"
#include "record/isolation.h"
#include "record/symbols/cgroups.h"
#include "record_options.h"
#include "util/memory.h"
#include "util/notes.h"
#include "util/process.h"
#include "util/software_events.h"
#include "util/span_ways.h"
#include "util/text.h"

#define ANY_WAY	(PMUPIPE_WAY_DIRECT | PMUPIPE_WAY_MODULE | PMUPIPE_WAY_PERF)
/* 997 Hz. Ticks at a round period would meet work that keeps step with the clock in one place. */
#define OFF_BEAT_PERIOD_NS	(1003 * NS_PER_US)

void option_add_spec(const struct command_option *option, const char *name, const char *text)
{
	struct metric_options *metrics = option->to;

	*append(metrics->specs, metrics->nr_specs) = text;
}

void option_allow_user(const struct command_option *option, const char *name, const char *text)
{
	struct allowed_users *allowed = option->to;

	*append(allowed->uids, allowed->nr) = parse_user(name, text);
}

void option_set_source(const struct command_option *option, const char *name, const char *text)
{
	static const char *const names[] = { "auto", "module", "perf" };
	struct record_settings *settings = option->to;

	for (settings->source = 0; settings->source < ARRAY_SIZE(names); settings->source++)
		if (!strcasecmp(text, names[settings->source]))
			return;
	errx(EXIT_USAGE, "bad %s '%s': choose auto, module or perf", name, text);
}

/* With commas as pgrep -d, writes them, or with spaces as pidof does. */
static void add_ids(pid_t **list, const char *name, const char *text)
{
	char *copy = format("%s", text), *rest, *id = strtok_r(copy, ", \t\n", &rest);
	int nr = 0;

	do {
		pid_list_add(list, (pid_t)parse_whole(name, id ?: text, 1));
		if (++nr > MAX_TARGETS)
			errx(EXIT_USAGE, "%s takes at most %d ids: use -a or -G", name,
			     MAX_TARGETS);
	} while ((id = strtok_r(NULL, ", \t\n", &rest)));
	free(copy);
}

void option_add_pids(const struct command_option *option, const char *name, const char *text)
{
	add_ids(&((struct record_settings *)option->to)->pids, name, text);
}

void option_add_tids(const struct command_option *option, const char *name, const char *text)
{
	add_ids(&((struct record_settings *)option->to)->tids, name, text);
}

static void set_call_graph(const struct command_option *option, const char *name, const char *text)
{
	if (strncmp(text, "fp", strcspn(text, ",")) != 0 || !*text)
		errx(EXIT_USAGE,
		     "stacks are walked by frame pointers alone: use -g, and build with -fno-omit-frame-pointer");
	*(bool *)option->to = true;
}

/* Whichever clock perf was to use, a capture relates its times to the date. */
static void take_clock(const struct command_option *option, const char *name, const char *text)
{
	warnx("%s has no effect: times are always those of CLOCK_MONOTONIC_RAW", name);
}

static void add_trigger(const struct command_option *option, const char *name, const char *text)
{
	struct flight_options *flight = option->to;

	conditions_add(&flight->conditions, text);
	flight->has_triggers = true;
}

static unsigned int parse_span_ways(const char *name)
{
	for (int way = 0; way < NR_SPAN_WAYS; way++)
		if (span_way_name(way) && !strcmp(name, span_way_name(way)))
			return way;
	if (strcmp(name, "auto") != 0)
		errx(EXIT_USAGE, "bad --span-counters '%s': choose auto, direct, module, perf or none",
		     name);
	return ANY_WAY;
}

static void check_targets(struct record_settings *settings)
{
	if (settings->pids && settings->tids)
		errx(EXIT_USAGE, "-p and -t exclude each other: choose one");
	for (const pid_t *tid = settings->tids; tid && *tid; tid++) {
		pid_t pid = process_of_thread(*tid);

		if (!pid)
			errx(EXIT_FAILURE, "there is no thread %d: 'ps -L PID' lists a process's",
			     *tid);
		pid_list_add(&settings->pids, pid);
	}
	if (settings->timeline && !settings->pids && !*settings->command)
		errx(EXIT_USAGE, "--timeline is for one program: name a command, or give -p");
	if (settings->operators && !records_command(settings))
		errx(EXIT_USAGE,
		     "--operators enters a program as it starts: give the command after --");
}

static void check_source(struct record_settings *settings)
{
	const char *option = settings->flight.history_ns ? "--flight" : settings->cgroup ? "-G" :
			     settings->span_ways == PMUPIPE_WAY_MODULE ? "--span-counters module" :
									 NULL;

	if (settings->no_pmu && settings->source)
		errx(EXIT_USAGE, "--no-pmu needs no source: leave out --source");
	if (option && settings->source == SOURCE_PERF)
		errx(EXIT_USAGE, "%s needs the module: leave out --source perf", option);
	if (option)
		settings->source = SOURCE_MODULE;
	software_events_take(&settings->software_events, &settings->events);
	if (settings->software_events.nr && settings->no_pmu)
		errx(EXIT_USAGE, "'%s' comes from task switches: leave out --no-pmu",
		     settings->software_events.events[0].name);
	if (settings->software_events.nr && settings->no_threads)
		errx(EXIT_USAGE, "'%s' comes from task switches: leave out --no-threads",
		     settings->software_events.events[0].name);
}

void record_options_check(struct record_options *options)
{
	struct record_settings *settings = &options->settings;
	bool has_specs = metric_options_have_specs(&options->metrics);
	struct pmupipe_event_list events;
	struct pmupipe_error error;
	struct pmupipe_cpus cpus;

	check_targets(settings);
	check_source(settings);
	if (settings->cpus && !strcasecmp(settings->cpus, "all")) {
		settings->cpus = NULL;
		settings->all_processes = true;
		settings->spares_isolated = false;
	}
	if (settings->no_pmu && settings->cpus)
		errx(EXIT_USAGE, "--no-pmu samples no CPU: leave out -C");
	if (settings->no_pmu && (settings->events || options->metrics.names) &&
	    !(settings->span_ways & PMUPIPE_WAY_DIRECT))
		errx(EXIT_USAGE,
		     "with --no-pmu, spans can only count directly: leave out --span-counters");
	if (settings->period_ns < PMUPIPE_PERIOD_MIN_NS ||
	    settings->period_ns > PMUPIPE_PERIOD_MAX_NS)
		errx(EXIT_USAGE,
		     "a period of %s is out of range: choose from 10us to 10s (-F 100000 to 0.1)",
		     as_duration(settings->period_ns).text);
	if (settings->buffer_bytes > PMUPIPE_RING_MAX_BYTES)
		errx(EXIT_USAGE, "a buffer of %s is too large: choose at most 256M",
		     as_size(settings->buffer_bytes).text);
	if (!has_specs && pmupipe_event_list_parse(&events, settings->events, &error))
		errx(EXIT_USAGE, "%s", error.text);
	/* Which CPUs there are is for the device to say. */
	if (settings->cpus &&
	    pmupipe_cpus_parse(&cpus, settings->cpus, PMUPIPE_MAX_CPUS, &error) == -EINVAL)
		errx(EXIT_USAGE, "%s", error.text);
	if (!settings->cpus && !settings->no_pmu && settings->spares_isolated) {
		settings->unisolated_cpus = isolation_spare();
		settings->cpus = settings->unisolated_cpus;
	} else if (!settings->cpus && !settings->no_pmu) {
		isolation_warn();
	}
	if (has_specs || options->metrics.names)
		event_plan_make(options);
}

void record_options_free(struct record_options *options)
{
	struct record_settings *settings = &options->settings;

	for (size_t i = 0; i < settings->nr_metric_notes; i++)
		free(settings->metric_notes[i]);
	free(settings->metric_notes);
	metric_options_free(&options->metrics);
	conditions_free(&settings->flight.conditions);
	free(settings->allowed.uids);
	free(settings->events);
	free(settings->pids);
	free(settings->tids);
	free(settings->cgroup);
	free(settings->unisolated_cpus);
}

static void prepare_functions(struct record_settings *settings, const char *cgroup)
{
	if (settings->wants_stacks && !wants_ips(settings))
		errx(EXIT_USAGE, "-g needs program counters: leave out %s",
		     settings->no_pc ? "--no-pc" : settings->no_pmu ? "--no-pmu" : "--no-threads");
	if (cgroup &&
	    (settings->pids || settings->tids || settings->no_threads || settings->no_pmu))
		errx(EXIT_USAGE, "-G chooses among the threads of all processes: leave out %s",
		     settings->pids ? "-p" : settings->tids ? "-t" :
		     settings->no_pmu ? "--no-pmu" : "--no-threads");
	settings->cgroup = cgroup ? cgroups_resolve(cgroup) : NULL;
	settings->needs_threads = cgroup || settings->wants_stacks;
	if (!settings->period_ns)
		settings->period_ns = wants_ips(settings) ? OFF_BEAT_PERIOD_NS : NS_PER_MS;
}

static void prepare_flight(struct record_options *options)
{
	struct record_settings *settings = &options->settings;
	const struct conditions *conditions = &settings->flight.conditions;

	flight_options_check(&settings->flight);
	if (settings->no_pmu && conditions->nr_ticks)
		errx(EXIT_USAGE, "--no-pmu takes no ticks, so only spans can be a --trigger");
	if (settings->flight.history_ns && settings->delay_ns)
		errx(EXIT_USAGE, "a flight recorder starts at once: leave out -D");
	settings->skip_idle |= settings->flight.history_ns != 0;
	settings->spares_isolated = settings->flight.history_ns;
	settings->adds_default_events = !settings->events && !options->metrics.names;
	conditions_extend_events(conditions, &settings->events);
}

void record_options_parse(struct record_options *options, int argc, char **argv)
{
	struct record_settings *settings = &options->settings;
	struct flight_options *flight = &settings->flight;
	const char *span_ways = "auto", *cgroup = NULL;
	const struct command_option table[] = {
		OPT_PROSE("Usage: pmupipe record [OPTIONS] [-- CMD...]\n"
			  "Samples the PMU counters, and records Arm NN and libpmupipe clients,\n"
			  "until CMD ends or until Ctrl-C.\n"),
		OPT_EVENTS(options, "the events of these, like ipc,cache,branch,topdown"),
		OPT_U64(0, "period", "TIME", parse_duration_ns, &settings->period_ns,
			"from 10us to 10s (1.003ms, or 1ms with --no-pc)"),
		OPT_U64('F', "freq", "HZ", parse_frequency_as_period_ns, &settings->period_ns,
			"the period, as samples per second"),
		OPT_FLAG('a', "all-cpus", &settings->all_processes,
			 "report on all processes, and not only on CMD"),
		OPT_TEXT('C', "cpu", "CPUS", &settings->cpus, "like 0,2-3 (all)"),
		OPT_PID(settings, "follow running processes, for as long as CMD runs"),
		OPT_TEXT('G', "cgroup", "CGROUP", &cgroup, "centre on a cgroup and its children"),
		OPT_FLAG('g', "stacks", &settings->wants_stacks,
			 "record call stacks, by frame pointers"),
		OPT_CALLBACK(0, "call-graph", "fp", set_call_graph, &settings->wants_stacks, NULL),
		OPT_CALLBACK('k', "clockid", "CLOCK", take_clock, NULL, NULL),
		OPT_AS_EVER('s', "stat"),
		OPT_AS_EVER('T', "timestamp"),
		OPT_AS_EVER('N', "no-buildid-cache"),
		OPT_AS_EVER('B', "no-buildid"),
		OPT_AS_EVER(0, "sample-cpu"),
		OPT_AS_EVER(0, "switch-events"),
		OPT_FLAG(0, "operators", &settings->operators,
			 "count each operator of llama.cpp, ONNX Runtime\n"
			 "and PyTorch in CMD"),
		OPT_FLAG(0, "no-pc", &settings->no_pc, "do not record which function ran"),
		OPT_FLAG(0, "no-threads", &settings->no_threads,
			 "do not record task switches, nor who counted what"),
		OPT_DELAY(settings),
		OPT_DURATION(settings),
		OPT_TEXT('o', "output", "FILE", &settings->output,
			 "- is standard output (" DEFAULT_CAPTURE ");\n"
			 "an earlier FILE is kept as FILE.old"),
		OPT_FLAG('z', "compress", &settings->compresses,
			 "with Zstandard, to about a fifth of the size"),
		OPT_BUFFER_SIZE(settings),
		OPT_FLAG(0, "no-pmu", &settings->no_pmu,
			 "record clients alone; needs no module;\n"
			 "-e then leaves all counters to their spans"),
		OPT_TEXT(0, "span-counters", "WAY", &span_ways,
			 "auto, direct, module, perf or none (auto)"),
		OPT_CLIENTS(settings, "where libpmupipe clients find us ($PMUPIPE_SOCKET)"),
		OPT_FLAG(0, "timeline", &settings->timeline,
			 "turn on Arm NN's timeline if the program has not,\n"
			 "which aborts one that calls Execute()"),
		OPT_FLAG(0, "io-uring", &settings->io_uring,
			 "write through io_uring, where that is allowed"),
		OPT_FLAG(0, "skip-idle", &settings->skip_idle,
			 "let idle CPUs sleep through the ticks"),
		OPT_PROSE("\nA flight recorder writes only a capture for each trigger,\n"
			  "as FILE-TIME.pmu:"),
		OPT_U64(0, "flight", "TIME", parse_duration_ns, &flight->history_ns,
			"how much history to keep. SIGUSR1 is a trigger"),
		OPT_CALLBACK(0, "trigger", "CONDITION", add_trigger, flight,
			     "'instructions/cycles < 0.3 for 5', 'r11 > 1e6',\n"
			     "'late > 200us' or 'span NAME > 5ms'"),
		OPT_U64(0, "after", "TIME", parse_time_or_zero_ns, &flight->after_ns,
			"how much to add after a trigger (a quarter of --flight)"),
		OPT_U64(0, "min-interval", "TIME", parse_time_or_zero_ns, &flight->min_interval_ns,
			"from one trigger to the next (1s)"),
		OPT_COUNT(0, "max-captures", "N", &flight->max_captures,
			  "that may be in the directory (100)"),
		OPT_U64(0, "max-bytes", "SIZE", parse_bytes, &flight->max_bytes,
			"of them all (1G)"),
		{},
	};

	*settings = (struct record_settings) {
		.wants_states = true,
		.output = DEFAULT_CAPTURE,
		.flight = { .after_ns = NOT_GIVEN, .min_interval_ns = NOT_GIVEN },
	};
	settings->command = parse_options(argc, argv, table, true);
	settings->span_ways = parse_span_ways(span_ways);
	prepare_functions(settings, cgroup);
	prepare_flight(options);
	record_options_check(options);
}
