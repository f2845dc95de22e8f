// SPDX-License-Identifier: GPL-2.0-only
/* spans SCENARIO [FILE]: a program with spans. With FILE, its service is file-only. */
#include <err.h>
#include <linux/seccomp.h>
#include <pmupipe.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "known_loop.h"
#include "profiler/thread.h"

#define NR_WORKERS	4

static void *nested(void *unused)
{
	for (int i = 0; i < 10; i++) {
		PMUPIPE_SPAN("outer");

		for (int j = 0; j < 3; j++) {
			PMUPIPE_SPAN("inner");

			usleep(100);
		}
	}
	return NULL;
}

static void in_workers(void *(*work)(void *), const void *argument)
{
	pthread_t workers[NR_WORKERS];

	for (int i = 0; i < NR_WORKERS; i++)
		if (pthread_create(&workers[i], NULL, work, (void *)argument))
			errx(1, "no thread");
	for (int i = 0; i < NR_WORKERS; i++)
		pthread_join(workers[i], NULL);
}

/* The second four take over the rings of the first. */
static void *threads(void *unused)
{
	in_workers(nested, NULL);
	in_workers(nested, NULL);
	return NULL;
}

static void *work_for(void *handle)
{
	PMUPIPE_ADOPT(handle);
	PMUPIPE_SPAN("tile");

	return NULL;
}

static void *pool(void *unused)
{
	PMUPIPE_SPAN("conv");

	in_workers(work_for, pmupipe_span_current());
	return work_for((void *)pmupipe_span_current());
}

static void *crash(void *unused)
{
	pmupipe_span_end(pmupipe_span_begin("before"));
	pmupipe_span_begin("during");
	raise(SIGKILL);
	return NULL;
}

static void *forks(void *unused)
{
	PMUPIPE_SPAN("parent");
	pid_t child = fork();

	nested(NULL);
	if (child)
		waitpid(child, NULL, 0);
	return NULL;
}

static void *names(void *unused)
{
	static const char *const texts[] = {
		"=1+1", "a\033[2J\nb", "caf\xc3\xa9", "\xff", "", NULL,
	};
	char text[2000];

	for (size_t i = 0; i < sizeof(texts) / sizeof(*texts); i++)
		pmupipe_span_end(pmupipe_span_begin(texts[i]));
	/* One address for many texts. */
	for (int i = 0; i < 6000; i++) {
		snprintf(text, sizeof(text), "layer%d", i % 3000);
		pmupipe_span_end(i % 2 ? pmupipe_span_begin(text) :
					 pmupipe_span_begin_interned(pmupipe_intern(text)));
	}
	pmupipe_span_end(pmupipe_span_begin_on(pmupipe_intern("matmul"), pmupipe_intern("Neon"),
					       7));
	return NULL;
}

static void *deep(void *unused)
{
	uint64_t open[1010];

	for (int i = 0; i < 1010; i++)
		open[i] = pmupipe_span_begin("again");
	for (int i = 1010; i--;)
		pmupipe_span_end(open[i]);
	return NULL;
}

/* More than a ring holds, while the recorder, its parent, is stopped. */
static void *flood(void *unused)
{
	kill(getppid(), SIGSTOP);
	for (int i = 0; i < 100000; i++)
		pmupipe_span_end(pmupipe_span_begin("flood"));
	kill(getppid(), SIGCONT);
	return NULL;
}

/* Several times round a ring, with a wait for its reader before it can fill. */
static void *long_run(void *unused)
{
	for (int i = 1; i <= 120000; i++) {
		const struct pmupipe_arena_ring *ring;

		pmupipe_span_end(pmupipe_span_begin("step"));
		ring = &pmupipe_self->arena->header->rings[pmupipe_self->ring_number];
		while (i % 10000 == 0 && !pmupipe_service_flush(pmupipe_service_default()) &&
		       READ_ONCE(ring->tail) != ring->head)
			usleep(1000);
	}
	return NULL;
}

/* Until standard input ends. Says when a recorder has got a span. */
static void *serve(void *unused)
{
	unsigned int wanted = 0;

	puts("running");
	while (!fflush(stdout) && !poll(&(struct pollfd) { STDIN_FILENO, POLLIN }, 1, 2)) {
		uint64_t span = pmupipe_span_begin("request");

		pmupipe_span_end(span);
		wanted = span ? wanted + 1 : 0;
		if (wanted == 2)
			puts("recorded");
	}
	return NULL;
}

static void known_span(void)
{
	PMUPIPE_SPAN("known");

	known_loop(1000000);
}

static void *known(void *unused)
{
	PMUPIPE_SPAN("whole");

	for (int i = 0; i < 100; i++) {
		known_span();
		known_loop(500000);
	}
	return NULL;
}

/* A billion instructions of its own, and about a third as many in the kernel. */
static void *steady(void *unused)
{
	PMUPIPE_SPAN("steady");

	for (int i = 0; i < 100000; i++) {
		known_loop(10000);
		getrusage(RUSAGE_SELF, &(struct rusage) {});
		sysinfo(&(struct sysinfo) {});
	}
	return NULL;
}

/* Two spans, each far shorter than a turn. The second runs in the kernel. */
static void *alternate(void *unused)
{
	PMUPIPE_SPAN("whole");

	for (int i = 0; i < 10000; i++) {
		uint64_t span = pmupipe_span_begin("user");

		known_loop(100000);
		pmupipe_span_end(span);
		span = pmupipe_span_begin("kernel");
		for (int call = 0; call < 5; call++)
			sysinfo(&(struct sysinfo) {});
		pmupipe_span_end(span);
	}
	return NULL;
}

static void *known_naps(void *unused)
{
	PMUPIPE_SPAN("known");

	for (int i = 0; i < 100; i++) {
		known_loop(1000000);
		usleep(5000);
	}
	return NULL;
}

static void *known_share(void *handle)
{
	PMUPIPE_ADOPT(handle);

	known_loop(25000000);
	return NULL;
}

/* With @strangers, the workers adopt nothing. */
static void *wait_for_workers(bool strangers)
{
	PMUPIPE_SPAN("whole");
	PMUPIPE_SPAN("known");

	in_workers(known_share, strangers ? NULL : pmupipe_span_current());
	return NULL;
}

static void *known_pool(void *unused)
{
	return wait_for_workers(false);
}

static void *known_strangers(void *unused)
{
	return wait_for_workers(true);
}

/* After its first span, any system call but read, write and exit kills this thread. */
static void *forbid_system_calls(void *unused)
{
	known_span();
	if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT))
		err(1, "seccomp");
	for (int i = 1; i < 1000; i++)
		known_span();
	syscall(SYS_exit, 0);
	return NULL;
}

static void *sandboxed(void *unused)
{
	pthread_t thread;

	/* The recorder's answer comes first, in case it asks the thread for anything. */
	pmupipe_service_flush(pmupipe_service_default());
	if (pthread_create(&thread, NULL, forbid_system_calls, NULL) || pthread_join(thread, NULL))
		errx(1, "no thread");
	return NULL;
}

static void *profiled(void *unused)
{
	struct pmupipe_profiler *profiler;

	if (pmupipe_profiler_create(&profiler) || pmupipe_profiler_attach(profiler))
		errx(1, "no profiler");
	known(NULL);
	pmupipe_profiler_print(profiler, stdout);
	return NULL;
}

/* Works and sleeps on each of four CPUs, and prints its CPU time. */
static void *roam(void *unused)
{
	PMUPIPE_SPAN("roam");
	uint64_t start_ns = pmupipe_clock_ns(CLOCK_THREAD_CPUTIME_ID), used_ns = 0;

	for (int turn = 1; turn <= 8; turn++) {
		cpu_set_t only = {};

		CPU_SET(turn % 4, &only);
		if (sched_setaffinity(0, sizeof(only), &only))
			err(1, "CPU %d", turn % 4);
		usleep(50000);
		while (used_ns < 25 * NS_PER_MS * turn) {
			known_loop(100000);
			used_ns = pmupipe_clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns;
		}
	}
	printf("%llu\n", (unsigned long long)used_ns);
	return NULL;
}

static void write_to(const char *file)
{
	const struct pmupipe_service_options options = {
		.size = sizeof(options),
		.flags = PMUPIPE_SERVICE_FILE_ONLY | PMUPIPE_SERVICE_TIMELINE,
		.outgoing_file = file,
		.flush_timeout_ms = 60000,
	};

	if (pmupipe_service_configure(pmupipe_service_default(), &options) ||
	    pmupipe_service_start(pmupipe_service_default()))
		errx(1, "%s", pmupipe_service_error());
}

static void empty_step(void)
{
	PMUPIPE_SPAN("step");
}

static void empty_steps(int count)
{
	while (count--)
		empty_step();
}

/* 1,700,000 spans at full speed, with pauses. Only the first few bursts fit the ring. */
static void *bursts(void *unused)
{
	for (int burst = 0; burst < 20; burst++) {
		empty_steps(burst < 4 ? 25000 : 100000);
		usleep(3000);
	}
	return NULL;
}

/* 1,572,000 spans. Each later burst keeps its CPU for its last 50,000: over a slice and a tick. */
static void *greedy_bursts(void *unused)
{
	for (int burst = -4; burst < 16; burst++) {
		empty_steps(burst < 0 ? 25000 : 27000 + burst * 2000);
		if (burst >= 0) {
			if (sched_setscheduler(0, SCHED_FIFO, &(struct sched_param) { 2 }))
				err(EXIT_FAILURE, "real-time priority");
			empty_steps(50000);
			sched_setscheduler(0, SCHED_OTHER, &(struct sched_param) {});
		}
		usleep(3000);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	static const struct scenario {
		const char *name;
		void *(*run)(void *unused);
	} scenarios[] = {
		{ "nested", nested }, { "threads", threads }, { "pool", pool }, { "crash", crash },
		{ "fork", forks }, { "names", names }, { "deep", deep }, { "flood", flood },
		{ "long", long_run }, { "serve", serve }, { "known", known },
		{ "known_pool", known_pool }, { "known_strangers", known_strangers },
		{ "sandboxed", sandboxed }, { "profiled", profiled }, { "roam", roam },
		{ "known_naps", known_naps }, { "steady", steady }, { "alternate", alternate },
		{ "bursts", bursts }, { "greedy_bursts", greedy_bursts }, {},
	};

	if (argc > 2)
		write_to(argv[2]);
	for (const struct scenario *scenario = scenarios; argc > 1 && scenario->name; scenario++)
		if (!strcmp(scenario->name, argv[1]))
			return !!scenario->run(NULL);
	errx(2, "usage: spans SCENARIO [FILE]");
}
