// SPDX-License-Identifier: MIT
#include "base/clock.h"
#include "commands.h"
#include "live.h"
#include "output/top/screen.h"
#include "output/top/view.h"
#include "record/signals.h"
#include "record/watch.h"
#include "record_options.h"

/* So that a long interval does not begin with an empty screen. */
#define FIRST_INTERVAL_NS	(500 * NS_PER_MS)
/* Switches do the counting. Ticks find the functions, and bring each CPU up to date. */
#define TICKS_PER_INTERVAL	200
#define MAX_PERIOD_NS		(5 * NS_PER_MS)
/* So that they keep no step with work that follows the clock. */
#define OFF_BEAT_NS		(13 * NS_PER_US)

struct top {
	struct record_options options;
	uint64_t interval_ns;
	struct watch watch;
	struct live live;
	struct view view;
};

static void parse(struct top *top, int argc, char **argv)
{
	struct record_settings *settings = &top->options.settings;
	const struct command_option options[] = {
		OPT_PROSE("Usage: pmupipe top [OPTIONS]\n"
			  "Shows what the cores, threads and functions count, live.\n"),
		OPT_EVENTS(&top->options,
			   "like ipc,cache,branch,topdown (all that the events allow)"),
		OPT_TEXT('C', "cpu", "CPUS", &settings->cpus, "like 0,2-3 (all)"),
		OPT_PID(settings, "only these processes and their children, to their end"),
		OPT_U64('d', "interval", "TIME", parse_interval_ns, &top->interval_ns,
			"between refreshes, from 100ms to 1h (1s)"),
		OPT_FLAG(0, "no-pc", &settings->no_pc, "leave out the functions"),
		OPT_AS_EVER('a', "all-cpus"),
		OPT_BUFFER_SIZE(settings),
		OPT_PROSE("\nKeys: q quits, Space pauses, < and > choose the column to sort by, r reverses,\n"
			  "Tab gives one pane the whole screen, Up and Down scroll."),
		{},
	};

	settings->command = parse_options(argc, argv, options, false);
	if (*settings->command)
		errx(EXIT_USAGE,
		     "top takes no argument like '%s': to watch one program, give -p PID",
		     *settings->command);
	settings->period_ns = MIN(top->interval_ns / TICKS_PER_INTERVAL, MAX_PERIOD_NS) +
			      OFF_BEAT_NS;
	settings->wants_states = !settings->no_pc;
	record_options_check(&top->options);
}

static void end_interval(struct top *top)
{
	model_finish(top->live.model);
	view_add_frame(&top->view, top->live.model);
	model_restart(top->live.model, false);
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
		[RINGS] = { top->live.source->fd, POLLIN },
		[KEYS] = { keys_fd, POLLIN },
		[OUTPUT] = { fileno(stdout) },
		[TARGET] = { top->watch.fd, POLLIN },
		{},
	};
	uint64_t due_ns = pmupipe_clock_ns(CLOCK_MONOTONIC) +
			  MIN(top->interval_ns, FIRST_INTERVAL_NS);
	bool changed = true;

	while (take_keys(&top->view, &changed)) {
		uint64_t now_ns;

		if (changed)
			view_draw(&top->view);
		symbolizer_sleep(top->live.symbolizer, fds, ARRAY_SIZE(fds) - 1, due_ns);
		if (signals_stop_request())
			return EXIT_BY_SIGNAL + signals_stop_request();
		/* Under nohup, the terminal goes without a signal. */
		if ((fds[KEYS].revents | fds[OUTPUT].revents) & ~POLLIN)
			return EXIT_BY_SIGNAL + SIGHUP;
		if (watch_is_over(&top->watch)) {
			warnx("%s %d has ended", top->watch.tids ? "thread" : "process",
			      *(top->watch.tids ?: top->options.settings.pids));
			break;
		}

		live_read(&top->live);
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
	struct top top = { .options.settings.needs_threads = true, .interval_ns = NS_PER_S };
	struct record_settings *settings = &top.options.settings;
	int status;

	parse(&top, argc, argv);
	screen_check();
	watch_open(&top.watch, settings);
	live_open(&top.live, source_prepare(settings), &top.options.metrics);
	thread_totals_set_target(&top.live.model->threads, settings->pids, settings->tids);
	view_init(&top.view, top.live.model, top.interval_ns);
	signals_catch();
	status = source_start(top.live.source) ? watch(&top, screen_open()) : EXIT_FAILURE;
	screen_close();

	view_free(&top.view);
	watch_close(&top.watch);
	live_close(&top.live);
	record_options_free(&top.options);
	return status;
}
