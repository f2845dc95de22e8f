// SPDX-License-Identifier: MIT
#include <sys/param.h>

#include "base/clock.h"
#include "commands.h"
#include "live.h"
#include "output/top/meter.h"
#include "output/top/screen.h"
#include "output/top/view.h"
#include "record/module/module.h"
#include "record/module/select.h"
#include "record/signals.h"
#include "record/workload.h"
#include "util/memory.h"
#include "util/options.h"

#define MIN_INTERVAL_NS		(100 * NS_PER_MS)
#define MAX_INTERVAL_NS		(3600 * NS_PER_S)
/* So that a long interval does not begin with an empty screen. */
#define FIRST_INTERVAL_NS	(500 * NS_PER_MS)
/* Switches do the counting. Ticks only bring each CPU up to date for the end of an interval. */
#define TICKS_PER_INTERVAL	50
#define MAX_PERIOD_NS		(20 * NS_PER_MS)

static const struct syntax syntax = {
	"Usage: pmupipe top [OPTIONS]\n"
	"Shows what the cores and the threads count, live and with history.\n"
	"\n"
	"  -e, --event EVENTS   like cycles,instructions:u,l1d_cache_refill,r11\n"
	"                       (a few that this machine can count)\n"
	"  -M, --metrics NAMES  like ipc,cache,branch,topdown (all that the events allow)\n"
	"  --spec FILE          Arm's JSON file with this core's own events and metrics\n"
	"  --no-multiplex       refuse more events than counters, rather than estimate\n"
	"  -C, --cpu CPUS       like 0,2-3 (all)\n"
	"  -p, --pid PID        only this process and its children, until it ends\n"
	"  -d, --interval TIME  between refreshes, from 100ms to 1h (1s)\n"
	"  --buffer-size SIZE   of each CPU's ring, from 8K to 256M (1M)\n"
	"\n"
	"Keys: q quits, Space pauses, < and > choose the column to sort by, r reverses,\n"
	"Tab gives one pane the whole screen, Up and Down scroll.\n",
	":he:M:C:p:d:",
	(const struct option[]) {
		{ "event", required_argument, NULL, 'e' },
		{ "metrics", required_argument, NULL, 'M' },
		{ "spec", required_argument, NULL, OPT_SPEC },
		{ "no-multiplex", no_argument, NULL, OPT_NO_MULTIPLEX },
		{ "cpu", required_argument, NULL, 'C' },
		{ "pid", required_argument, NULL, 'p' },
		{ "interval", required_argument, NULL, 'd' },
		{ "buffer-size", required_argument, NULL, OPT_BUFFER_SIZE },
		{ "help", no_argument, NULL, 'h' },
		{},
	},
};

struct top {
	struct record_settings settings;
	uint64_t interval_ns;
	struct pmupipe_device *device;
	int pid_fd;	/* -1 without -p */
	struct meter meter;
	struct view view;
};

/* A bare number is seconds, as for top and perf top. */
static uint64_t parse_interval_ns(const char *text)
{
	bool is_bare = strtod(text, NULL) > 0 && !text[strspn(text, "0123456789.")];
	char *with_unit = format("%s%s", text, is_bare ? "s" : "");
	uint64_t interval_ns = parse_duration_ns("--interval", with_unit);

	free(with_unit);
	if (interval_ns < MIN_INTERVAL_NS || interval_ns > MAX_INTERVAL_NS)
		errx(EXIT_USAGE, "an interval of %s is out of range: choose from 100ms to 1h",
		     as_duration(interval_ns).text);
	return interval_ns;
}

static void set_option(struct top *top, int option)
{
	if (option == 'd')
		top->interval_ns = parse_interval_ns(optarg);
	else
		record_settings_take(&top->settings, option);
}

static void parse(struct top *top, int argc, char **argv)
{
	struct record_settings *settings = &top->settings;
	int option;

	while ((option = next_option(argc, argv, &syntax)) != -1)
		set_option(top, option);
	if (optind < argc)
		errx(EXIT_USAGE,
		     "top takes no argument like '%s': to watch one program, give -p PID",
		     argv[optind]);
	settings->command = argv + argc;
	settings->period_ns = MIN(top->interval_ns / TICKS_PER_INTERVAL, MAX_PERIOD_NS);
	record_settings_check(settings);
}

static void end_interval(struct top *top)
{
	struct frame frame;

	frame_make(&frame, &top->meter);
	meter_start_interval(&top->meter);
	view_add_frame(&top->view, &frame);
}

/* Returns false for a key that quits. */
static bool take_keys(struct view *view, bool *changed)
{
	int key;

	while ((key = screen_next_key()) != PRESSED_NOTHING) {
		if (!view_take_key(view, key))
			return false;
		*changed = true;
	}
	return true;
}

/* Returns the exit status. */
static int watch(struct top *top, int keys_fd)
{
	enum { RINGS, KEYS, OUTPUT, TARGET };
	struct pollfd fds[] = {
		[RINGS] = { pmupipe_device_fd(top->device), POLLIN },
		[KEYS] = { keys_fd, POLLIN },
		[OUTPUT] = { fileno(stdout) },
		[TARGET] = { top->pid_fd, POLLIN },
	};
	uint64_t due_ns = pmupipe_clock_ns(CLOCK_MONOTONIC) +
			  MIN(top->interval_ns, FIRST_INTERVAL_NS);
	bool changed = true;

	while (take_keys(&top->view, &changed)) {
		uint64_t now_ns;

		if (changed)
			view_draw(&top->view);
		signals_poll(fds, ARRAY_SIZE(fds), due_ns);
		if (signals_stop_request())
			return EXIT_BY_SIGNAL + signals_stop_request();
		/* Under nohup, the terminal goes without a signal. */
		if ((fds[KEYS].revents | fds[OUTPUT].revents) & ~POLLIN)
			return EXIT_BY_SIGNAL + SIGHUP;
		if (fds[TARGET].revents) {
			warnx("process %d has ended", top->settings.pid);
			break;
		}

		live_drain(top->device, meter_add, &top->meter);
		now_ns = pmupipe_clock_ns(CLOCK_MONOTONIC);
		changed = now_ns >= due_ns;
		if (changed) {
			end_interval(top);
			due_ns = now_ns + top->interval_ns;
		}
	}
	return EXIT_SUCCESS;
}

int cmd_top(int argc, char **argv)
{
	struct top top = { .interval_ns = NS_PER_S };
	struct record_settings *settings = &top.settings;
	int status;

	/* Switches are turned on later: to do without them is no option here. */
	settings->no_threads = true;
	parse(&top, argc, argv);
	screen_check();
	top.pid_fd = settings->pid ? workload_watch(settings->pid) : -1;
	top.device = sampling_prepare(settings);
	check_device(top.device, pmupipe_device_record_switches(top.device, true));
	meter_init(&top.meter, top.device, &settings->metrics, settings->pid);
	view_init(&top.view, top.meter.columns, top.meter.nr_columns,
		  top.interval_ns);
	signals_catch();
	check_device(top.device, pmupipe_device_start(top.device));

	status = watch(&top, screen_open());
	screen_close();

	view_free(&top.view);
	meter_free(&top.meter);
	pmupipe_device_close(top.device);
	record_settings_free(settings);
	return status;
}
