// SPDX-License-Identifier: MIT
#include "base/clock.h"
#include "commands.h"
#include "live.h"
#include "output/text/stat.h"
#include "record/signals.h"
#include "record/workload.h"
#include "record_options.h"

/* Switches do the counting. A tick only bounds what a full ring leaves unattributed. */
#define PERIOD_NS	(100 * NS_PER_MS)

/* Returns how often to run the command. */
static unsigned int parse(struct record_options *options, int argc, char **argv)
{
	unsigned int nr_repeats = 1;
	const struct command_option table[] = {
		OPT_PROSE("Usage: pmupipe stat [OPTIONS] -- CMD...\n"
			  "Prints what CMD and its children count. It writes no file.\n"),
		OPT_EVENTS(options, "also these, like ipc,cache,branch,topdown"),
		OPT_COUNT('r', "repeat", "N", &nr_repeats,
			  "run CMD N times, and show the mean and the spread"),
		OPT_BUFFER_SIZE(&options->settings),
		{},
	};

	options->settings.command = parse_options(argc, argv, table, true);
	if (!*options->settings.command)
		errx(EXIT_USAGE, "no command: name one, as in 'pmupipe stat -- ls'");
	record_options_check(options);
	return nr_repeats;
}

/* Returns the command's exit status. If a signal to us cuts it short, it counts only if first. */
static int run_once(struct live *live, char **command, struct summary *summary)
{
	struct pollfd rings = { live->source->fd, POLLIN };
	struct workload workload = {};
	uint64_t start_ns, end_ns;
	pid_t pid;

	if (!source_start(live->source))
		exit(EXIT_FAILURE);
	start_ns = pmupipe_clock_ns(CLOCK_MONOTONIC_RAW);
	if (!workload_start(&workload, command, false))
		exit(workload.status);
	pid = workload.pid;

	while (workload_running(&workload) && !signals_stop_request()) {
		signals_poll(&rings, 1, NO_DEADLINE);
		if (rings.revents)
			live_read(live);
	}
	end_ns = pmupipe_clock_ns(CLOCK_MONOTONIC_RAW);
	live->source->ops->stop(live->source);
	live_read(live);

	model_finish(live->model, pid);
	if (!signals_stop_request() || !summary->nr_repeats)
		summary_add(summary, live->model, end_ns - start_ns);
	/* What an earlier repeat left running is no part of the next. */
	model_restart(live->model, false);
	thread_table_free(&live->model->threads.table);
	return workload_await(&workload);
}

int cmd_stat(int argc, char **argv)
{
	struct record_options options = { { .period_ns = PERIOD_NS, .needs_threads = true } };
	unsigned int nr_repeats = parse(&options, argc, argv);
	struct summary summary;
	struct live live;
	int status = 0;

	live_open(&live, source_prepare(&options.settings),
		  options.metrics.names ? &options.metrics : NULL);
	summary_init(&summary, live.model);
	signals_catch();
	do
		status = run_once(&live, options.settings.command, &summary) ?: status;
	while (--nr_repeats && !signals_stop_request());
	summary_print(&summary);

	summary_free(&summary);
	live_close(&live);
	record_options_free(&options);
	return status;
}
