// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <unistd.h>

#include "base/clock.h"
#include "commands.h"
#include "destination.h"
#include "live.h"
#include "output/summary.h"
#include "record/signals.h"
#include "record/watch.h"
#include "record/workload.h"
#include "stat_options.h"

/* The end of a thread wakes nobody. */
#define LONGEST_SLEEP_NS	(500 * NS_PER_MS)
#define NO_STATUS		(-1)

struct counting {
	struct stat_options options;
	struct live live;
	struct watch watch;
	struct workload workload;
	int command_stdout;
	struct summary whole;
	uint64_t start_ns;	/* these two are monotonic */
	uint64_t since_ns;	/* the start of the interval */
};

/* From here on, the totals go to standard output, and the command has its own. */
static void redirect(struct counting *counting)
{
	const struct stat_options *options = &counting->options;
	const char *path = options->record.settings.output;
	int fd = (int)options->log_fd ?: STDOUT_FILENO;

	if (path && strcmp(path, "-") != 0) {
		destination_check(path);
		fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC |
			  (options->appends ? O_APPEND : O_TRUNC), 0666);
	}
	if (fd == STDOUT_FILENO) {
		counting->command_stdout = options->json || options->separator ? STDERR_FILENO : fd;
		return;
	}
	counting->command_stdout = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	if (fd < 0 || dup2(fd, STDOUT_FILENO) < 0)
		errx(EXIT_FAILURE, "cannot write %s: %m: choose another place with -o",
		     path ?: "to that descriptor");
}

static struct summary *add_part(const struct counting *counting, struct summary **parts, size_t *nr)
{
	struct summary *part = append(*parts, *nr);

	summary_init(part, counting->live.model, counting->whole.hides_hardware);
	return part;
}

static void print(struct counting *counting, struct interval interval, int status)
{
	const struct stat_options *options = &counting->options;
	const struct model *model = counting->live.model;
	struct summary *parts = NULL;
	const struct thread *thread;
	size_t nr = 0;

	for_each_cpu_total(cpu, &model->cpus)
		if (options->per_cpu)
			add_part(counting, &parts, &nr)->cpu = cpu;
	for (size_t i = 0; options->per_thread && (thread = busy_thread(&model->threads, i)); i++)
		if (is_subject(&model->threads, thread->process))
			add_part(counting, &parts, &nr)->thread = thread;
	for (size_t i = 0; i < nr; i++)
		summary_add(&parts[i], counting->whole.elapsed_ns.most);

	if (options->json)
		summary_print_json(&counting->whole, parts, nr, interval, status);
	else if (!nr && (interval.is_set || options->separator))
		summary_print_lines(&counting->whole, interval, options->separator);
	else if (!nr)
		summary_print_table(&counting->whole);
	for (size_t i = 0; i < nr; i++) {
		if (!options->json)
			summary_print_lines(&parts[i], interval, options->separator);
		summary_free(&parts[i]);
	}
	free(parts);
	fflush(stdout);
	if (counting->whole.lost_records && (nr || interval.is_set || options->separator))
		warnx("switches were lost, so threads' totals are short: raise --buffer-size");
}

static void print_interval(struct counting *counting, uint64_t now_ns)
{
	struct model *model = counting->live.model;

	model_finish(model);
	summary_add(&counting->whole, now_ns - counting->since_ns);
	print(counting, (struct interval) { true, now_ns - counting->start_ns }, NO_STATUS);
	summary_free(&counting->whole);
	summary_init(&counting->whole, model, counting->whole.hides_hardware);
	model_restart(model, false);
	counting->since_ns = now_ns;
}

/* Returns false if the run ends first. */
static bool wait_until(struct counting *counting, uint64_t until_ns)
{
	struct pollfd fds[] = {
		{ counting->live.source->fd, POLLIN }, { counting->watch.fd, POLLIN },
	};

	for (;;) {
		uint64_t now_ns = pmupipe_clock_ns(CLOCK_MONOTONIC);

		if (signals_stop_request() || watch_is_over(&counting->watch) ||
		    (counting->workload.start_ns && !workload_running(&counting->workload)))
			return false;
		if (now_ns >= until_ns)
			return true;
		signals_poll(fds, ARRAY_SIZE(fds), counting->watch.tids ?
			     MIN(until_ns, now_ns + LONGEST_SLEEP_NS) : until_ns);
		if (fds[0].revents)
			live_read(&counting->live);
	}
}

static void start_source(struct counting *counting)
{
	if (!source_start(counting->live.source))
		exit(EXIT_FAILURE);
	counting->start_ns = pmupipe_clock_ns(CLOCK_MONOTONIC);
	counting->since_ns = counting->start_ns;
}

static void start(struct counting *counting)
{
	const struct record_settings *settings = &counting->options.record.settings;

	counting->workload = (struct workload) {};
	if (!settings->delay_ns)
		start_source(counting);
	if (*settings->command &&
	    !workload_start(&counting->workload, settings->command, counting->command_stdout))
		exit(counting->workload.status);
	if (!counting->options.of_cpus)
		thread_totals_set_target(&counting->live.model->threads,
					 settings->pids ?: (pid_t[]) { counting->workload.pid, 0 },
					 settings->tids);
	if (!settings->delay_ns)
		return;
	if (!wait_until(counting, pmupipe_clock_ns(CLOCK_MONOTONIC) + settings->delay_ns))
		errx(EXIT_FAILURE, "nothing was counted, since the run ended first: shorten -D");
	start_source(counting);
}

/* All intervals but the last. Returns when that one ends. */
static uint64_t follow(struct counting *counting)
{
	const struct stat_options *options = &counting->options;
	uint64_t duration_ns = options->record.settings.duration_ns;
	uint64_t end_ns = duration_ns ? counting->start_ns + duration_ns : NO_DEADLINE;

	for (uint64_t nr = 1;; nr++) {
		uint64_t due_ns = options->interval_ns ?
				  counting->start_ns + nr * options->interval_ns : NO_DEADLINE;
		bool goes_on = wait_until(counting, MIN(due_ns, end_ns));
		uint64_t now_ns = pmupipe_clock_ns(CLOCK_MONOTONIC);

		if (!goes_on || due_ns >= end_ns || nr == options->nr_intervals)
			return now_ns;
		source_flush(counting->live.source);
		live_read(&counting->live);
		print_interval(counting, now_ns);
	}
}

/* Returns the command's exit status. If a signal to us cuts it short, it counts only if first. */
static int run_once(struct counting *counting, bool is_first)
{
	struct live *live = &counting->live;
	uint64_t end_ns;

	/* What an earlier repeat left running is no part of the next. */
	if (!is_first) {
		model_restart(live->model, false);
		thread_table_free(&live->model->threads.table);
	}
	start(counting);
	end_ns = follow(counting);
	live->source->ops->stop(live->source);
	live_read(live);

	if (counting->options.interval_ns) {
		print_interval(counting, end_ns);
	} else if (is_first || !signals_stop_request()) {
		model_finish(live->model);
		summary_add(&counting->whole, end_ns - counting->start_ns);
	}
	return workload_await(&counting->workload);
}

int cmd_stat(int argc, char **argv)
{
	struct counting counting = {};
	struct record_options *options = &counting.options.record;
	struct record_settings *settings = &options->settings;
	int status = 0;

	stat_options_parse(&counting.options, argc, argv);
	watch_open(&counting.watch, settings);
	live_open(&counting.live, source_prepare(settings),
		  options->metrics.names ? &options->metrics : NULL);
	redirect(&counting);
	summary_init(&counting.whole, counting.live.model,
		     !settings->events && settings->software_events.nr);
	signals_catch();
	for (unsigned int i = 0; i < counting.options.nr_repeats && !(i && signals_stop_request());
	     i++)
		status = run_once(&counting, !i) ?: status;
	if (!counting.options.interval_ns)
		print(&counting, (struct interval) {}, *settings->command ? status : NO_STATUS);

	summary_free(&counting.whole);
	live_close(&counting.live);
	watch_close(&counting.watch);
	record_options_free(options);
	return status;
}
