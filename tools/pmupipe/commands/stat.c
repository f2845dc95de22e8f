// SPDX-License-Identifier: MIT
#include "base/clock.h"
#include "commands.h"
#include "live.h"
#include "output/text/stat.h"
#include "read/suspects.h"
#include "record/module/module.h"
#include "record/module/select.h"
#include "record/signals.h"
#include "record/workload.h"
#include "util/options.h"

/* Switches do the counting. A tick only bounds what a full ring leaves unattributed. */
#define PERIOD_NS	(100 * NS_PER_MS)

static const struct syntax syntax = {
	"Usage: pmupipe stat [OPTIONS] -- CMD...\n"
	"Prints what CMD and its children count. It writes no file.\n"
	"\n"
	"  -e, --event EVENTS   like cycles,instructions:u,l1d_cache_refill,r11\n"
	"                       (a few that this machine can count)\n"
	"  -M, --metrics NAMES  also these, like ipc,cache,branch,topdown\n"
	"  --spec FILE          Arm's JSON file with this core's own events and metrics\n"
	"  --no-multiplex       refuse more events than counters, rather than estimate\n"
	"  -r, --repeat N       run CMD N times, and show the mean and the spread\n"
	"  --buffer-size SIZE   of each CPU's ring, from 8K to 256M (1M)\n",
	"+:he:M:r:",
	(const struct option[]) {
		{ "event", required_argument, NULL, 'e' },
		{ "metrics", required_argument, NULL, 'M' },
		{ "spec", required_argument, NULL, OPT_SPEC },
		{ "no-multiplex", no_argument, NULL, OPT_NO_MULTIPLEX },
		{ "repeat", required_argument, NULL, 'r' },
		{ "buffer-size", required_argument, NULL, OPT_BUFFER_SIZE },
		{ "help", no_argument, NULL, 'h' },
		{},
	},
};

/* Returns the number of runs. */
static unsigned int parse(struct record_settings *settings, int argc, char **argv)
{
	unsigned int nr_runs = 1;
	int option;

	/* Switches are turned on later: to do without them is no option here. */
	*settings = (struct record_settings) { .period_ns = PERIOD_NS, .no_threads = true };
	while ((option = next_option(argc, argv, &syntax)) != -1) {
		if (option == 'r')
			nr_runs = parse_whole("-r", optarg, 1);
		else
			record_settings_take(settings, option);
	}
	settings->command = argv + optind;
	if (!*settings->command)
		errx(EXIT_USAGE, "no command: name one, as in 'pmupipe stat -- ls'");
	record_settings_check(settings);
	return nr_runs;
}

struct reading {
	struct description *description;
	struct thread_totals totals;
};

static void add_item(void *context, const struct item *item)
{
	struct reading *reading = context;

	silence_add(reading->description, item);
	thread_totals_add(&reading->totals, item);
}

/* Returns the command's exit status. A signal to us cuts a run short; only a first one counts. */
static int run_once(struct pmupipe_device *device, char **command, struct description *description,
		    struct summary *summary)
{
	struct pollfd rings = { pmupipe_device_fd(device), POLLIN };
	struct workload workload = {};
	struct reading reading = { description };
	uint64_t start_ns, end_ns;
	pid_t pid;

	check_device(device, pmupipe_device_start(device));
	start_ns = pmupipe_clock_ns(CLOCK_MONOTONIC_RAW);
	if (!workload_start(&workload, command, false))
		exit(workload.status);
	pid = workload.pid;

	thread_totals_init(&reading.totals, summary->description);
	while (workload_running(&workload) && !signals_stop_request()) {
		live_drain(device, add_item, &reading);
		signals_poll(&rings, 1, NO_DEADLINE);
	}
	end_ns = pmupipe_clock_ns(CLOCK_MONOTONIC_RAW);
	check_device(device, pmupipe_device_stop(device));
	live_drain(device, add_item, &reading);

	thread_totals_finish(&reading.totals, pid);
	if (!signals_stop_request() || !summary->nr_runs)
		summary_add(summary, &reading.totals, end_ns - start_ns);
	thread_totals_free(&reading.totals);
	return workload_await(&workload);
}

int cmd_stat(int argc, char **argv)
{
	struct record_settings settings;
	unsigned int nr_runs = parse(&settings, argc, argv);
	struct pmupipe_device *device = sampling_prepare(&settings);
	struct description description;
	struct summary summary;
	int status = 0;

	check_device(device, pmupipe_device_record_switches(device, true));
	live_describe(&description, device);
	summary_init(&summary, &description, &settings.metrics);
	signals_catch();
	do
		status = run_once(device, settings.command, &description, &summary) ?: status;
	while (--nr_runs && !signals_stop_request());
	summary_drop_silent(&summary);
	summary_print(&summary);

	summary_free(&summary);
	description_free(&description);
	pmupipe_device_close(device);
	record_settings_free(&settings);
	return status;
}
