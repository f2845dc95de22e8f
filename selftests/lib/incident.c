// SPDX-License-Identifier: GPL-2.0-only
/*
 * incident WAY [MS]: works and rests in turn for twice MS (1500) milliseconds. Halfway,
 * a thread named culprit causes one incident of that way, and prints its id and time.
 * "masked" needs irq_masker.ko, and "signal" goes to the parent.
 */
#include <err.h>
#include <fcntl.h>
#include <pmupipe.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "known_loop.h"

static uint64_t now_ns(void)
{
	return pmupipe_clock_ns(CLOCK_MONOTONIC_RAW);
}

static void work_for(uint64_t ns)
{
	PMUPIPE_SPAN("work");

	for (uint64_t end_ns = now_ns() + ns; now_ns() < end_ns;) {
		PMUPIPE_SPAN("step");

		known_loop(200000);
	}
}

static void behave_for(uint64_t ns)
{
	for (uint64_t end_ns = now_ns() + ns; now_ns() < end_ns; usleep(10000))
		work_for(10 * NS_PER_MS);
}

static void stay_in_kernel(void)
{
	static char zeros[1 << 20];
	int fd = open("/dev/zero", O_RDONLY);

	for (uint64_t end_ns = now_ns() + 100 * NS_PER_MS; now_ns() < end_ns;)
		if (read(fd, zeros, sizeof(zeros)) < 0)
			err(EXIT_FAILURE, "/dev/zero");
}

static void *cause(void *way)
{
	prctl(PR_SET_NAME, "culprit");
	work_for(5 * NS_PER_MS);
	dprintf(STDOUT_FILENO, "%d %llu\n", gettid(), (unsigned long long)now_ns());
	if (!strcmp(way, "kernel")) {
		stay_in_kernel();
	} else if (!strcmp(way, "masked")) {
		dprintf(open("/sys/module/irq_masker/parameters/mask_us", O_WRONLY), "5000");
	} else if (!strcmp(way, "span")) {
		PMUPIPE_SPAN("rare one");

		usleep(50000);
	} else if (!strcmp(way, "signal")) {
		kill(getppid(), SIGUSR1);
	} else if (!strcmp(way, "call") || !strcmp(way, "crash")) {
		if (pmupipe_trigger("queue \"full\"\033[2J"))
			errx(EXIT_FAILURE, "nobody listens");
		if (!strcmp(way, "crash"))
			raise(SIGKILL);
	}
	work_for(5 * NS_PER_MS);
	return NULL;
}

int main(int argc, char **argv)
{
	uint64_t half_ns = (argc > 2 ? strtoul(argv[2], NULL, 10) : 1500) * NS_PER_MS;
	pthread_t culprit;

	if (argc < 2)
		errx(EXIT_FAILURE, "usage: incident none|kernel|masked|span|signal|call|crash [MS]");
	behave_for(half_ns);
	if (pthread_create(&culprit, NULL, cause, argv[1]) || pthread_join(culprit, NULL))
		errx(EXIT_FAILURE, "no thread");
	behave_for(half_ns);
	return 0;
}
