// SPDX-License-Identifier: MIT
#include <errno.h>

#include "base/clock.h"
#include "codec/events.h"
#include "device/cpus.h"
#include "record/isolation.h"
#include "record/symbols/cgroups.h"
#include "record_options.h"
#include "util/memory.h"
#include "util/span_ways.h"
#include "util/text.h"

#define ANY_WAY	(PMUPIPE_WAY_DIRECT | PMUPIPE_WAY_MODULE)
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

static void add_trigger(const struct command_option *option, const char *name, const char *text)
{
	struct flight_options *flight = option->to;

	conditions_add(&flight->conditions, text);
	flight->has_triggers = true;
}

static unsigned int parse_span_ways(const char *name)
{
	for (int way = 0; way < NR_SPAN_WAYS; way++)
		if (!strcmp(name, span_way_name(way)))
			return way;
	if (strcmp(name, "auto") != 0)
		errx(EXIT_USAGE, "bad --span-counters '%s': choose auto, direct, module or none",
		     name);
	return ANY_WAY;
}

void record_options_check(struct record_options *options)
{
	struct record_settings *settings = &options->settings;
	bool has_specs = metric_options_have_specs(&options->metrics);
	struct pmupipe_event_list events;
	struct pmupipe_error error;
	struct pmupipe_cpus cpus;

	if (settings->pid && *settings->command)
		errx(EXIT_USAGE, "-p and a command exclude each other: choose one");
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
	if (settings->timeline && !settings->pid && !*settings->command)
		errx(EXIT_USAGE, "--timeline is for one program: name a command, or give -p");
	if (settings->operators && !*settings->command)
		errx(EXIT_USAGE,
		     "--operators enters a program as it starts: give the command after --");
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
	free(settings->cgroup);
	free(settings->unisolated_cpus);
}

static void prepare_functions(struct record_settings *settings, const char *cgroup)
{
	if (settings->wants_stacks && !wants_ips(settings))
		errx(EXIT_USAGE, "-g needs program counters: leave out %s",
		     settings->no_pc ? "--no-pc" : settings->no_pmu ? "--no-pmu" : "--no-threads");
	if (cgroup && (settings->pid || settings->no_threads || settings->no_pmu))
		errx(EXIT_USAGE, "-G chooses among the threads of all processes: leave out %s",
		     settings->pid ? "-p" : settings->no_pmu ? "--no-pmu" : "--no-threads");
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
			  "Samples the PMU counters of every CPU, and records Arm NN and libpmupipe\n"
			  "clients, until CMD ends or until Ctrl-C.\n"),
		OPT_EVENTS(options, "the events of these, like ipc,cache,branch,topdown"),
		OPT_U64(0, "period", "TIME", parse_duration_ns, &settings->period_ns,
			"from 10us to 10s (1.003ms, or 1ms with --no-pc)"),
		OPT_U64('F', "freq", "HZ", parse_frequency_as_period_ns, &settings->period_ns,
			"the period, as samples per second"),
		/* perf's habit, and our default. */
		OPT_FLAG('a', NULL, &(bool) { false }, NULL),
		OPT_TEXT('C', "cpu", "CPUS", &settings->cpus, "like 0,2-3 (all)"),
		OPT_PID(settings, "follow a running process instead of CMD"),
		OPT_TEXT('G', "cgroup", "CGROUP", &cgroup, "centre on a cgroup and its children"),
		OPT_FLAG('g', "stacks", &settings->wants_stacks,
			 "record call stacks, by frame pointers"),
		OPT_FLAG(0, "operators", &settings->operators,
			 "count each operator of llama.cpp, ONNX Runtime\n"
			 "and PyTorch in CMD"),
		OPT_FLAG(0, "no-pc", &settings->no_pc, "do not record which function ran"),
		OPT_FLAG(0, "no-threads", &settings->no_threads,
			 "do not record task switches, nor who counted what"),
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
			 "auto, direct, module or none (auto)"),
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
