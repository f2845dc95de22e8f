// SPDX-License-Identifier: MIT
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "commands.h"
#include "live.h"
#include "output/prometheus/prometheus.h"
#include "record/server/server.h"
#include "record/signals.h"
#include "record_options.h"

#define DEFAULT_OUTPUT		"/var/lib/prometheus/node-exporter/pmupipe.prom"
#define DEFAULT_INTERVAL_NS	(10 * NS_PER_S)
#define RING_BYTES		(256U << 10)

struct monitor {
	struct record_options options;
	uint64_t interval_ns;
	bool per_cpu;
	struct live live;
	struct cores cores;
	struct runtimes runtimes;
	struct server server;
	uint64_t failed_writes;
};

static void parse(struct monitor *monitor, int argc, char **argv)
{
	struct record_settings *settings = &monitor->options.settings;
	struct stat file;
	const struct command_option options[] = {
		OPT_PROSE("Usage: pmupipe monitor [OPTIONS]\n"
			  "Keeps a file of counters up to date, for node_exporter's\n"
			  "textfile collector.\n"),
		OPT_TEXT('o', "output", "FILE", &settings->output, "(" DEFAULT_OUTPUT ")"),
		OPT_U64('d', "interval", "TIME", parse_interval_ns, &monitor->interval_ns,
			"between updates, from 100ms to 1h (10s)"),
		OPT_EVENTS(&monitor->options, "the events of these, like ipc,cache,branch,topdown"),
		OPT_TEXT('C', "cpu", "CPUS", &settings->cpus,
			 "like 0,2-3 (all that are not isolated)"),
		OPT_FLAG(0, "per-cpu", &monitor->per_cpu,
			 "a series for each CPU, not for each core type"),
		OPT_DURATION(settings),
		OPT_FLAG(0, "no-pmu", &settings->no_pmu,
			 "only what programs publish; needs no module"),
		OPT_CLIENTS(settings, "where libpmupipe clients find us, beside gatord's socket"),
		{},
	};

	/* Each update takes its own samples, so ticks have nothing to do. */
	*settings = (struct record_settings) {
		.period_ns = PMUPIPE_PERIOD_MAX_NS,
		.buffer_bytes = RING_BYTES,
		.output = DEFAULT_OUTPUT,
		.spares_isolated = true,
	};
	settings->command = parse_options(argc, argv, options, false);
	if (*settings->command)
		errx(EXIT_USAGE, "monitor takes no argument like '%s': name the file with -o",
		     *settings->command);
	if (settings->no_pmu && (settings->events || monitor->options.metrics.names))
		errx(EXIT_USAGE, "--no-pmu counts no events: leave out -e and -M");
	if (!strcmp(settings->output, "-") ||
	    (!stat(settings->output, &file) && !S_ISREG(file.st_mode)))
		errx(EXIT_USAGE, "each update replaces the file, so -o must name a regular one");
	software_events_take(&settings->software_events, &settings->events);
	settings->no_threads = !settings->software_events.nr;
	record_options_check(&monitor->options);
}

static void read_all(struct monitor *monitor)
{
	/* The stream keeps a failure, which the next call reports. */
	spool_write(&monitor->server.reception.spool, monitor->live.stream);
	live_read(&monitor->live);
}

static void expose(struct monitor *monitor, FILE *out)
{
	struct live *live = &monitor->live;
	struct pmupipe_stats stats;

	/* First, so that the flush finds room. */
	read_all(monitor);
	if (live->source) {
		source_flush(live->source);
		live_read(live);
		stats = source_stats(live->source);
		cores_expose(&monitor->cores, live->model, out);
		expose_single(out, "pmupipe_lost_ticks_total",
			      "Ticks that found a ring full. Their counts came later.",
			      (double)stats.lost);
		expose_single(out, "pmupipe_missed_ticks_total",
			      "Ticks that were not taken. Their counts came later.",
			      (double)stats.missed);
	}
	runtimes_expose(&monitor->runtimes, live->model, out);
	model_restart(live->model, true);
	server_lock(&monitor->server);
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
	err = replace_file(monitor->options.settings.output, text, bytes);
	free(text);
	monitor->failed_writes += !!err;
	if (err && last_worked)
		warnx("cannot write %s: %s: choose another place with -o",
		      monitor->options.settings.output, strerror(err));
	return !err;
}

/* Returns whether the last update worked. Only the first is a reason to give up. */
static bool keep_updating(struct monitor *monitor)
{
	struct pollfd fds[] = {
		{ source_fd(monitor->live.source), POLLIN },
		{ monitor->server.reception.spool.ready_fd, POLLIN },
	};
	uint64_t now_ns = pmupipe_clock_ns(CLOCK_MONOTONIC), due_ns = now_ns + monitor->interval_ns;
	uint64_t end_ns = monitor->options.settings.duration_ns ?
				  now_ns + monitor->options.settings.duration_ns :
				  NO_DEADLINE;
	bool works = update(monitor, true);

	if (!works)
		return false;
	server_start(&monitor->server, NULL);
	for (;;) {
		signals_poll(fds, ARRAY_SIZE(fds), MIN(due_ns, end_ns));
		now_ns = pmupipe_clock_ns(CLOCK_MONOTONIC);
		if (signals_stop_request() || now_ns >= end_ns)
			return update(monitor, works);
		if (now_ns >= due_ns) {
			works = update(monitor, works);
			due_ns = now_ns + monitor->interval_ns;
		} else {
			read_all(monitor);
		}
	}
}

int cmd_monitor(int argc, char **argv)
{
	struct monitor monitor = { .interval_ns = DEFAULT_INTERVAL_NS };
	struct record_settings *settings = &monitor.options.settings;
	const struct reception reception = { .allowed = &settings->allowed };
	bool works;

	parse(&monitor, argc, argv);
	live_open(&monitor.live, source_prepare(settings), NULL);
	cores_init(&monitor.cores, monitor.live.model->description, monitor.per_cpu);
	if (!source_start(monitor.live.source))
		exit(EXIT_FAILURE);
	signals_catch();
	if (!server_open(&monitor.server, settings->socket, monitor.interval_ns, &reception))
		exit(EXIT_FAILURE);

	works = keep_updating(&monitor);
	server_cut_off(&monitor.server);
	server_stop(&monitor.server);

	spool_free(&monitor.server.reception.spool);
	runtimes_free(&monitor.runtimes);
	cores_free(&monitor.cores);
	live_close(&monitor.live);
	record_options_free(&monitor.options);
	return works ? EXIT_SUCCESS : EXIT_FAILURE;
}
