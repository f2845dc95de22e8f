// SPDX-License-Identifier: MIT
#include <errno.h>

#include "base/clock.h"
#include "codec/events.h"
#include "device/cpus.h"
#include "record/isolation.h"
#include "record_options.h"
#include "util/memory.h"
#include "util/options.h"
#include "util/span_ways.h"
#include "util/text.h"

#define ANY_WAY	(PMUPIPE_WAY_DIRECT | PMUPIPE_WAY_MODULE)

static const struct syntax syntax = {
	"Usage: pmupipe record [OPTIONS] [-- CMD...]\n"
	"Samples the PMU counters of every CPU, and records Arm NN and libpmupipe\n"
	"clients, until CMD ends or until Ctrl-C.\n"
	"\n"
	"  -e, --event EVENTS   like cycles,instructions:u,l1d_cache_refill,r11\n"
	"                       (a few that this machine can count)\n"
	"                       too many take turns, in which {a,b} count together\n"
	"  -M, --metrics NAMES  the events of these, like ipc,cache,branch,topdown\n"
	"  --spec FILE          Arm's JSON file with this core's own events and metrics\n"
	"  --no-multiplex       refuse more events than counters, rather than estimate\n"
	"  --period TIME        from 10us to 10s (1ms)\n"
	"  -F, --freq HZ        the period, as samples per second\n"
	"  -C, --cpu CPUS       like 0,2-3 (all)\n"
	"  -p, --pid PID        follow a running process instead of CMD\n"
	"  --no-threads         do not record task switches, nor who counted what\n"
	"  --duration TIME      stop after this long\n"
	"  -o, --output FILE    - is standard output (" DEFAULT_CAPTURE ");\n"
	"                       an earlier FILE is kept as FILE.old\n"
	"  -z, --compress       with Zstandard, to about a fifth of the size\n"
	"  --buffer-size SIZE   of each CPU's ring, from 8K to 256M (1M)\n"
	"  --no-pmu             record clients alone; needs no module;\n"
	"                       -e then leaves all counters to their spans\n"
	"  --span-counters WAY  auto, direct, module or none (auto)\n"
	"  --socket PATH        where libpmupipe clients find us ($PMUPIPE_SOCKET)\n"
	"  --timeline           turn on Arm NN's timeline if the program has not,\n"
	"                       which aborts one that calls Execute()\n"
	"  --io-uring           write through io_uring, where that is allowed\n"
	"  --skip-idle          let idle CPUs sleep through the ticks\n"
	"  --allow-user USER    take this user's programs as clients too\n"
	"\n"
	"A flight recorder writes only a capture for each trigger, as FILE-TIME.pmu:\n"
	"  --flight TIME        how much history to keep. SIGUSR1 is a trigger\n"
	"  --trigger CONDITION  'instructions/cycles < 0.3 for 5', 'r11 > 1e6',\n"
	"                       'late > 200us' or 'span NAME > 5ms'\n"
	"  --after TIME         how much to add after a trigger (a quarter of --flight)\n"
	"  --min-interval TIME  from one trigger to the next (1s)\n"
	"  --max-captures N     that may be in the directory (100)\n"
	"  --max-bytes SIZE     of them all (1G)\n",
	"+:hae:M:F:C:p:o:z",
	(const struct option[]) {
		EVENT_OPTIONS,
		{ "period", required_argument, NULL, OPT_PERIOD },
		{ "freq", required_argument, NULL, 'F' },
		{ "cpu", required_argument, NULL, 'C' },
		{ "no-threads", no_argument, NULL, 'T' },
		{ "duration", required_argument, NULL, OPT_DURATION },
		{ "output", required_argument, NULL, 'o' },
		{ "compress", no_argument, NULL, 'z' },
		{ "buffer-size", required_argument, NULL, OPT_BUFFER_SIZE },
		{ "pid", required_argument, NULL, 'p' },
		{ "socket", required_argument, NULL, OPT_SOCKET },
		{ "span-counters", required_argument, NULL, OPT_SPAN_COUNTERS },
		{ "no-pmu", no_argument, NULL, OPT_NO_PMU },
		{ "timeline", no_argument, NULL, OPT_TIMELINE },
		{ "io-uring", no_argument, NULL, OPT_IO_URING },
		{ "skip-idle", no_argument, NULL, OPT_SKIP_IDLE },
		{ "allow-user", required_argument, NULL, OPT_ALLOW_USER },
		{ "flight", required_argument, NULL, OPT_FLIGHT },
		{ "trigger", required_argument, NULL, OPT_TRIGGER },
		{ "after", required_argument, NULL, OPT_AFTER },
		{ "min-interval", required_argument, NULL, OPT_MIN_INTERVAL },
		{ "max-captures", required_argument, NULL, OPT_MAX_CAPTURES },
		{ "max-bytes", required_argument, NULL, OPT_MAX_BYTES },
		{ "help", no_argument, NULL, 'h' },
		{},
	},
};

static void add_events(struct record_settings *settings, const char *more)
{
	if (!*more)
		errx(EXIT_USAGE, "-e needs an event, like cycles: 'pmupipe list' shows the names");
	extend_list(&settings->events, more);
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

void record_options_take(struct record_options *options, int option)
{
	struct record_settings *settings = &options->settings;

	switch (option) {
	case 'a':	/* perf's habit, and our default */
		break;
	case 'e':
		add_events(settings, optarg);
		break;
	case OPT_PERIOD:
		settings->period_ns = parse_duration_ns("--period", optarg);
		break;
	case 'F':
		settings->period_ns = parse_frequency_as_period_ns("-F", optarg);
		break;
	case 'C':
		settings->cpus = optarg;
		break;
	case 'T':
		settings->no_threads = true;
		break;
	case OPT_DURATION:
		settings->duration_ns = parse_duration_ns("--duration", optarg);
		break;
	case 'o':
		settings->output = optarg;
		break;
	case 'z':
		settings->compresses = true;
		break;
	case OPT_BUFFER_SIZE:
		settings->buffer_bytes = parse_bytes("--buffer-size", optarg);
		break;
	case 'p':
		settings->pid = (pid_t)parse_whole("-p", optarg, 1);
		break;
	case OPT_SOCKET:
		settings->socket = optarg;
		break;
	case OPT_SPAN_COUNTERS:
		settings->span_ways = parse_span_ways(optarg);
		break;
	case OPT_NO_PMU:
		settings->no_pmu = true;
		break;
	case OPT_NO_MULTIPLEX:
		settings->no_multiplex = true;
		break;
	case OPT_TIMELINE:
		settings->timeline = true;
		break;
	case OPT_IO_URING:
		settings->io_uring = true;
		break;
	case OPT_SKIP_IDLE:
		settings->skip_idle = true;
		break;
	case OPT_ALLOW_USER:
		allowed_users_add(&settings->allowed, optarg);
		break;
	default:
		if (!flight_options_take(&settings->flight, option, optarg))
			metric_options_take(&options->metrics, option, optarg);
	}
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
	free(settings->unisolated_cpus);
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
	int option;

	*settings = (struct record_settings) {
		.period_ns = NS_PER_MS,
		.output = DEFAULT_CAPTURE,
		.span_ways = ANY_WAY,
	};
	while ((option = next_option(argc, argv, &syntax)) != -1)
		record_options_take(options, option);
	settings->command = argv + optind;
	prepare_flight(options);
	record_options_check(options);
}
