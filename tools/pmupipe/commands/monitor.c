// SPDX-License-Identifier: MIT
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "commands.h"
#include "output/prometheus/cores.h"
#include "output/prometheus/exposition.h"
#include "output/prometheus/runtimes.h"
#include "record/module/module.h"
#include "record/module/select.h"
#include "record/server/server.h"
#include "record/signals.h"
#include "util/options.h"
#include "util/text.h"

#define DEFAULT_OUTPUT		"/var/lib/prometheus/node-exporter/pmupipe.prom"
#define DEFAULT_INTERVAL_NS	(10 * NS_PER_S)
#define MIN_INTERVAL_NS		(100 * NS_PER_MS)
#define MAX_INTERVAL_NS		(3600 * NS_PER_S)
#define RING_BYTES		(256U << 10)

static const struct syntax syntax = {
	"Usage: pmupipe monitor [OPTIONS]\n"
	"Keeps a file of counters up to date, for node_exporter's textfile collector.\n"
	"\n"
	"  -o, --output FILE    (" DEFAULT_OUTPUT ")\n"
	"  -d, --interval TIME  between updates, from 100ms to 1h (10s)\n"
	"  -e, --event EVENTS   like cycles,instructions:u,l1d_cache_refill,r11\n"
	"                       (a few that this machine can count)\n"
	"  -M, --metrics NAMES  the events of these, like ipc,cache,branch,topdown\n"
	"  --spec FILE          Arm's JSON file with this core's own events and metrics\n"
	"  --no-multiplex       refuse more events than counters, rather than estimate\n"
	"  -C, --cpu CPUS       like 0,2-3 (all that are not isolated)\n"
	"  --per-cpu            a series for each CPU, not for each core type\n"
	"  --duration TIME      stop after this long\n"
	"  --no-pmu             only what programs publish; needs no module\n"
	"  --socket PATH        where libpmupipe clients find us, beside gatord's socket\n"
	"  --allow-user USER    take this user's programs as clients too\n",
	":ho:d:e:M:C:",
	(const struct option[]) {
		{ "output", required_argument, NULL, 'o' },
		{ "interval", required_argument, NULL, 'd' },
		{ "event", required_argument, NULL, 'e' },
		{ "metrics", required_argument, NULL, 'M' },
		{ "spec", required_argument, NULL, OPT_SPEC },
		{ "no-multiplex", no_argument, NULL, OPT_NO_MULTIPLEX },
		{ "cpu", required_argument, NULL, 'C' },
		{ "per-cpu", no_argument, NULL, 'P' },
		{ "duration", required_argument, NULL, OPT_DURATION },
		{ "no-pmu", no_argument, NULL, OPT_NO_PMU },
		{ "socket", required_argument, NULL, OPT_SOCKET },
		{ "allow-user", required_argument, NULL, OPT_ALLOW_USER },
		{ "help", no_argument, NULL, 'h' },
		{},
	},
};

struct monitor {
	struct record_settings settings;
	uint64_t interval_ns;
	bool per_cpu;
	struct pmupipe_device *device;	/* NULL with --no-pmu */
	struct cores cores;
	struct runtimes runtimes;
	struct server server;
	uint64_t failed_writes;
};

static void parse(struct monitor *monitor, int argc, char **argv)
{
	struct record_settings *settings = &monitor->settings;
	struct stat file;
	int option;

	/* Each update takes its own samples, so ticks have nothing to do. */
	*settings = (struct record_settings) {
		.period_ns = PMUPIPE_PERIOD_MAX_NS,
		.buffer_bytes = RING_BYTES,
		.output = DEFAULT_OUTPUT,
		.command = argv + argc,
		.no_threads = true,
		.spares_isolated = true,
	};
	while ((option = next_option(argc, argv, &syntax)) != -1) {
		if (option == 'd')
			monitor->interval_ns = parse_duration_ns("--interval", optarg);
		else if (option == 'P')
			monitor->per_cpu = true;
		else
			record_settings_take(settings, option);
	}
	if (optind < argc)
		errx(EXIT_USAGE, "monitor takes no argument like '%s': name the file with -o",
		     argv[optind]);
	if (monitor->interval_ns < MIN_INTERVAL_NS || monitor->interval_ns > MAX_INTERVAL_NS)
		errx(EXIT_USAGE, "an interval of %s is out of range: choose from 100ms to 1h",
		     as_duration(monitor->interval_ns).text);
	if (settings->no_pmu && (settings->events || settings->metrics.names))
		errx(EXIT_USAGE, "--no-pmu counts no events: leave out -e and -M");
	if (!strcmp(settings->output, "-") ||
	    (!stat(settings->output, &file) && !S_ISREG(file.st_mode)))
		errx(EXIT_USAGE, "each update replaces the file, so -o must name a regular one");
	record_settings_check(settings);
}

static void expose(struct monitor *monitor, FILE *out)
{
	if (monitor->device)
		cores_expose(&monitor->cores, out);
	server_lock(&monitor->server);
	runtimes_expose(&monitor->runtimes, out);
	expose_single(out, "pmupipe_refused_clients_total",
		      "Programs of other users, and those that broke the protocol.",
		      monitor->server.reception.nr_dropped);
	server_unlock(&monitor->server);
	expose_single(out, "pmupipe_failed_writes_total", "Updates of this file that failed.",
		      (double)monitor->failed_writes);
}

/* By way of a name that the collector ignores. Returns 0 or the errno. */
static int replace_file(const char *path, const char *text, size_t bytes)
{
	char *unfinished = format("%s.XXXXXX", path);
	int fd = mkstemp(unfinished), err = 0;
	FILE *file = fd < 0 ? NULL : checked(fdopen(fd, "w"));

	/* The exporter is another user. */
	if (!file || fchmod(fd, 0644) || !fwrite(text, bytes, 1, file))
		err = errno;
	if (file && (fclose(file) || (!err && rename(unfinished, path))))
		err = err ?: errno;
	if (file && err)
		unlink(unfinished);
	free(unfinished);
	return err;
}

/* Says why it fails, unless the last update did too. */
static bool update(struct monitor *monitor, bool last_worked)
{
	size_t bytes;
	char *text;
	FILE *page = checked(open_memstream(&text, &bytes));
	int err;

	expose(monitor, page);
	if (fclose(page))
		checked(NULL);
	err = replace_file(monitor->settings.output, text, bytes);
	free(text);
	monitor->failed_writes += !!err;
	if (err && last_worked)
		warnx("cannot write %s: %s: choose another place with -o", monitor->settings.output,
		      strerror(err));
	return !err;
}

/* Returns whether the last update worked. Only the first is a reason to give up. */
static bool keep_updating(struct monitor *monitor)
{
	struct pollfd rings = { monitor->device ? pmupipe_device_fd(monitor->device) : -1, POLLIN };
	uint64_t now_ns = pmupipe_clock_ns(CLOCK_MONOTONIC), due_ns = now_ns + monitor->interval_ns;
	uint64_t end_ns = monitor->settings.duration_ns ? now_ns + monitor->settings.duration_ns :
							  NO_DEADLINE;
	bool works = update(monitor, true);

	if (!works)
		return false;
	server_start(&monitor->server, 0);
	for (;;) {
		signals_poll(&rings, 1, MIN(due_ns, end_ns));
		now_ns = pmupipe_clock_ns(CLOCK_MONOTONIC);
		if (signals_stop_request() || now_ns >= end_ns)
			return update(monitor, works);
		if (now_ns >= due_ns) {
			works = update(monitor, works);
			due_ns = now_ns + monitor->interval_ns;
		} else if (monitor->device) {
			cores_drain(&monitor->cores);
		}
	}
}

int cmd_monitor(int argc, char **argv)
{
	struct monitor monitor = { .interval_ns = DEFAULT_INTERVAL_NS };
	const struct reception reception = {
		.recipient = &monitor.runtimes.recipient,
		.allowed = &monitor.settings.allowed,
	};
	bool works;

	parse(&monitor, argc, argv);
	if (!monitor.settings.no_pmu) {
		monitor.device = sampling_prepare(&monitor.settings);
		cores_init(&monitor.cores, monitor.device, monitor.per_cpu);
		check_device(monitor.device, pmupipe_device_start(monitor.device));
	}
	runtimes_init(&monitor.runtimes);
	signals_catch();
	if (!server_open(&monitor.server, monitor.settings.socket, monitor.interval_ns, &reception))
		exit(EXIT_FAILURE);

	works = keep_updating(&monitor);
	server_cut_off(&monitor.server);
	server_stop(&monitor.server);

	spool_free(&monitor.server.reception.spool);
	runtimes_free(&monitor.runtimes);
	if (monitor.device)
		cores_free(&monitor.cores);
	pmupipe_device_close(monitor.device);
	record_settings_free(&monitor.settings);
	return works ? EXIT_SUCCESS : EXIT_FAILURE;
}
