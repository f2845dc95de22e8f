// SPDX-License-Identifier: MIT
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "collector.h"
#include "kallsyms.h"
#include "perf.h"
#include "profiler/thread_counters.h"
#include "record/span_setup.h"
#include "stream/description.h"
#include "util/notes.h"
#include "util/parse.h"
#include "util/process.h"

/* Between two readings of counters that the ticks do not bring. */
#define POLL_NS			(20 * NS_PER_MS)
/* Without an overflow interrupt, a counter must be read before it wraps. */
#define LONGEST_POLL_NS		(250 * NS_PER_MS)
#define DEFAULT_RING_BYTES	(1U << 20)
/* What kernel.perf_event_mlock_kb leaves for each CPU, beside the ring for mappings. */
#define FREE_RING_BYTES		(128U << 10)

struct perf_source {
	struct source source;
	struct machine machine;
	struct plan plan;
	struct collector collector;
	struct kallsyms kallsyms;
	int timer_fd;
	bool awaits_exec;
};

static struct perf_source *perf_of(const struct source *source)
{
	return (struct perf_source *)source;
}

static int supports(const struct source *source, size_t core_type, const char *event)
{
	struct pmupipe_event_list list;
	struct pmupipe_error error;

	if (pmupipe_event_list_parse(&list, event, &error) || list.nr != 1)
		return -EINVAL;
	machine_resolve(&perf_of(source)->machine, list.events);
	return machine_supports(&perf_of(source)->machine, core_type, list.events);
}

static bool fits(struct source *source, const struct record_settings *settings, const char *events)
{
	return plan_fits(&perf_of(source)->machine, events);
}

/* Half of what may be locked is left for other recordings, and for spans. */
static size_t choose_ring_bytes(const struct machine *machine, uint64_t wanted)
{
	size_t bytes = getpagesize();
	struct rlimit locked = {};

	while (bytes < (wanted ?: DEFAULT_RING_BYTES))
		bytes *= 2;
	getrlimit(RLIMIT_MEMLOCK, &locked);
	while (!wanted && bytes > FREE_RING_BYTES && machine->access < ACCESS_CPUS &&
	       bytes * machine->nr_cpus > locked.rlim_cur / 2)
		bytes /= 2;
	return bytes;
}

static void open_cpus(struct perf_source *perf, const struct record_settings *settings)
{
	size_t ring_bytes = choose_ring_bytes(&perf->machine, settings->buffer_bytes);
	struct collector *collector = &perf->collector;
	struct pmupipe_error error;
	struct pmupipe_cpus wanted;

	if (settings->cpus &&
	    pmupipe_cpus_parse(&wanted, settings->cpus, perf->machine.nr_cpus, &error))
		errx(EXIT_FAILURE, "%s", error.text);
	collector->cpus = zeroed(perf->machine.nr_cpus, sizeof(*collector->cpus));
	for (unsigned int number = 0; number < perf->machine.nr_cpus; number++) {
		struct perf_cpu *cpu = &collector->cpus[collector->nr_cpus];

		if ((settings->cpus && !pmupipe_cpus_has(&wanted, number)) ||
		    !cpu_events_open(&cpu->events, &perf->plan, number, ring_bytes))
			continue;
		collector->nr_cpus++;
		batch_init(&cpu->batch, &perf->plan, &cpu->events, &collector->tasks);
		pmupipe_cpus_add(&perf->source.cpus, number);
		epoll_ctl(perf->source.fd, EPOLL_CTL_ADD, cpu->events.ring_fd,
			  &(struct epoll_event) { EPOLLIN });
	}
}

static void attach(struct perf_source *perf, pid_t tid)
{
	for (size_t i = 0; i < perf->collector.nr_cpus; i++)
		cpu_events_attach(&perf->collector.cpus[i].events, &perf->plan, tid);
}

/* All are listed first: a thread that began in between would have events twice. */
static void find_threads(struct perf_source *perf, const struct record_settings *settings)
{
	struct collector *collector = &perf->collector;

	for_each_pid(pid, ALL_PROCESSES) {
		if (*pid == getpid() ||
		    !(settings->tids ? pid_list_has(settings->pids, *pid) :
				       process_descends_from(*pid, settings->pids)))
			continue;
		for_each_pid(tid, *pid) {
			struct perf_task *task;

			if (settings->tids && !pid_list_has(settings->tids, *tid))
				continue;
			task = tasks_get(&collector->tasks, (struct sample_id) { *pid, *tid });
			if (!collector->first_root) {
				collector->first_root = task;
				task->nr_running++;
			}
		}
	}
}

static void attach_to_task(struct perf_task *task, void *perf)
{
	attach(perf, (pid_t)task->description.tid);
}

/* The command must get the limit that it would have had. */
static void open_events(struct perf_source *perf, const struct record_settings *settings)
{
	struct rlimit files = {};
	int spare[16];

	/* Descriptors below the old limit stay free for all else. */
	for (size_t i = 0; i < ARRAY_SIZE(spare); i++)
		spare[i] = dup(STDERR_FILENO);
	getrlimit(RLIMIT_NOFILE, &files);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit) { files.rlim_max, files.rlim_max });
	open_cpus(perf, settings);
	if (settings->pids)
		find_threads(perf, settings);
	if (perf->plan.is_of_program && settings->pids)
		tasks_for_each(&perf->collector.tasks, attach_to_task, perf);
	else
		attach(perf, perf->plan.is_of_program ? 0 : -1);
	if (records_command(settings))
		setrlimit(RLIMIT_NOFILE, &files);
	for (size_t i = 0; i < ARRAY_SIZE(spare); i++)
		close(spare[i]);
}

static void prepare(struct source *source, const struct record_settings *settings)
{
	struct perf_source *perf = perf_of(source);
	const struct plan *plan = &perf->plan;
	uint64_t poll_ns = MIN(MAX(settings->period_ns, POLL_NS), LONGEST_POLL_NS);
	const struct timespec interval = { (time_t)(poll_ns / NS_PER_S),
					   (long)(poll_ns % NS_PER_S) };

	plan_make(&perf->plan, &perf->machine, settings);
	perf->collector = (struct collector) { plan, .tasks = { perf->machine.nr_cpus } };
	perf->awaits_exec = plan->is_of_program && !settings->pids;
	open_events(perf, settings);
	if (!plan->is_of_program)
		perf->collector.first_root = NULL;
	source->has_states = plan->has_ips;
	source->has_ips = plan->has_ips;
	if (plan->events.nr && (!plan->ticks_have_counts || perf->machine.lacks_interrupt))
		timerfd_settime(perf->timer_fd, 0, &(struct itimerspec) { interval, interval },
				NULL);
}

/* Only arm64 has the library's code for counters. */
static void prepare_spans(struct source *source, struct pmupipe_span_setup *setup)
{
	const struct perf_source *perf = perf_of(source);

	if (PMUPIPE_HAS_COUNTERS)
		setup->events = perf->plan.events;
	setup->ways &= ~PMUPIPE_WAY_MODULE;
	span_setup_for_machine(setup, &perf->machine);
}

static void drain(void *context, struct pmupipe_stream *stream)
{
	struct perf_source *perf = context;
	uint64_t nr_due;

	(void)!read(perf->timer_fd, &nr_due, sizeof(nr_due));
	if (perf->collector.plan)
		collector_collect(&perf->collector, false);
	for (size_t i = 0; i < perf->collector.nr_cpus; i++) {
		struct perf_cpu *cpu = &perf->collector.cpus[i];
		struct buffer *bytes = &cpu->packets.bytes;

		pmupipe_stream_add_ring(stream, cpu->events.cpu, &cpu->packets.position,
					(struct pmupipe_reader) { bytes->data, bytes->used });
		bytes->used = 0;
	}
}

static int describe(const struct perf_source *perf, struct pmupipe_stream *stream)
{
	struct pmupipe_description *description = pmupipe_stream_description(stream);
	const struct plan *plan = &perf->plan;
	int err = 0;

	for (size_t i = 0; !err && i < perf->machine.nr_pmus; i++)
		err = pmupipe_describe_pmu(description, i, &perf->machine.pmus[i].public);
	for (unsigned int i = 0; !err && i < plan->events.nr; i++)
		err = pmupipe_describe_event(description, &plan->events.events[i],
					     perf->machine.nr_cpus);
	if (!err && plan->is_of_program)
		err = pmupipe_stream_note(stream, PERF_LIMIT_NOTE, LIMIT_PROGRAM);
	if (!err && perf->source.is_user_only)
		err = pmupipe_stream_note(stream, PERF_LIMIT_NOTE, LIMIT_USER);
	if (!err && plan->events.nr && !plan->ticks_have_counts)
		err = pmupipe_stream_note(stream, PERF_LIMIT_NOTE, LIMIT_POLLED);
	return err ?: pmupipe_stream_note(stream, SOURCE_NOTE, "perf");
}

static int open_stream(struct source *source, struct pmupipe_stream **stream, int fd,
		       unsigned int flags, struct pmupipe_compressor *compressor)
{
	int err = pmupipe_stream_begin_fed(stream, (struct pmupipe_feeder) { drain, source }, fd,
					   flags, compressor);

	return err ?: describe(perf_of(source), *stream);
}

static void control(struct perf_source *perf, unsigned long request)
{
	for (size_t i = 0; i < perf->collector.nr_cpus; i++)
		cpu_events_control(&perf->collector.cpus[i].events, request);
}

/* A command's events are enabled as it executes, so that it alone is counted, from its start. */
static bool start(struct source *source)
{
	struct perf_source *perf = perf_of(source);

	if (!perf->awaits_exec)
		control(perf, PERF_EVENT_IOC_ENABLE);
	collector_start_writing(&perf->collector);
	return true;
}

static void stop(struct source *source)
{
	struct perf_source *perf = perf_of(source);

	control(perf, PERF_EVENT_IOC_DISABLE);
	if (perf->collector.is_writing)
		collector_stop_writing(&perf->collector);
}

/* Each drain has all that was counted until then. */
static void flush(struct source *source)
{
}

static struct pmupipe_stats get_stats(struct source *source)
{
	const struct collector *collector = &perf_of(source)->collector;
	struct pmupipe_stats sum = { sizeof(sum) };

	for (size_t i = 0; i < collector->nr_cpus; i++) {
		const struct packets *packets = &collector->cpus[i].packets;

		sum.samples += packets->stats.samples;
		sum.lost += packets->stats.lost;
		sum.missed += packets->stats.missed;
		sum.throttled += packets->stats.throttled;
		if (packets->is_multiplexed)
			sum.sets = MAX(collector->plan->nr_groups - 1, 2);
	}
	return sum;
}

static bool find_kernel_symbol(struct source *source, uint64_t address,
			       struct kernel_symbol *symbol)
{
	return kallsyms_find(&perf_of(source)->kallsyms, address, symbol);
}

static void close_source(struct source *source)
{
	struct perf_source *perf = perf_of(source);

	for (size_t i = 0; i < perf->collector.nr_cpus; i++) {
		struct perf_cpu *cpu = &perf->collector.cpus[i];

		cpu_events_close(&cpu->events);
		batch_free(&cpu->batch);
		free(cpu->packets.bytes.data);
		free(cpu->wrapped.data);
	}
	free(perf->collector.cpus);
	tasks_free(&perf->collector.tasks);
	kallsyms_free(&perf->kallsyms);
	machine_free(&perf->machine);
	close(perf->timer_fd);
	close(source->fd);
	free(perf);
}

static const struct source_ops ops = {
	.supports = supports,
	.fits = fits,
	.prepare = prepare,
	.prepare_spans = prepare_spans,
	.open_stream = open_stream,
	.start = start,
	.stop = stop,
	.flush = flush,
	.stats = get_stats,
	.find_kernel_symbol = find_kernel_symbol,
	.close = close_source,
};

struct source *perf_source_open(char **why)
{
	struct perf_source *perf = zeroed(1, sizeof(*perf));

	machine_probe(&perf->machine);
	perf->source = (struct source) {
		&ops, epoll_create1(EPOLL_CLOEXEC), .nr_cpus = perf->machine.nr_cpus,
		.has_pmu = perf->machine.has_pmu, .is_perf = true,
		.is_user_only = perf->machine.access < ACCESS_KERNEL,
	};
	perf->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
	if (epoll_ctl(perf->source.fd, EPOLL_CTL_ADD, perf->timer_fd,
		      &(struct epoll_event) { EPOLLIN }))
		err(EXIT_FAILURE, "cannot wait for perf events");
	if (perf->machine.access)
		return &perf->source;
	*why = machine_explain(&perf->machine, ACCESS_USER);
	close_source(&perf->source);
	return NULL;
}
