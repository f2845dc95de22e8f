// SPDX-License-Identifier: GPL-2.0-only
/*
 * stalling none|rival|lock|masked [FACTOR]: half a second of uneven work on one CPU,
 * which stalls in that way for 200 us every 16 ms. The last needs irq_masker.ko.
 * FACTOR stretches all these times.
 */
#include <err.h>
#include <fcntl.h>
#include <pmupipe.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#define US		(1000 * factor)
#define STALL_NS	(200 * US)
#define PERIOD_NS	(16000 * US)
#define LENGTH_NS	(500000 * US)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const char *way;
static long factor = 1;

static long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void sleep_until(long ns)
{
	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
			&(struct timespec) { ns / 1000000000, ns % 1000000000 }, NULL);
}

static void *disturb(void *unused)
{
	prctl(PR_SET_NAME, way);
	if (pthread_setschedparam(pthread_self(), SCHED_FIFO, &(struct sched_param) { 1 }))
		errx(EXIT_FAILURE, "no real-time priority");
	for (long due_ns = now_ns() + PERIOD_NS;; due_ns += PERIOD_NS) {
		sleep_until(due_ns);
		while (!strcmp(way, "rival") && now_ns() < due_ns + STALL_NS)
			;
		if (!strcmp(way, "lock")) {
			pthread_mutex_lock(&lock);
			sleep_until(now_ns() + STALL_NS);
			pthread_mutex_unlock(&lock);
		}
	}
	return NULL;
}

/* A new thread may wait so long for its first turn, which does not make it one that shares. */
static void keep_cpu_for(long ns)
{
	long end_ns = now_ns() + ns;

	pthread_setschedparam(pthread_self(), SCHED_FIFO, &(struct sched_param) { 1 });
	while (now_ns() < end_ns)
		;
	pthread_setschedparam(pthread_self(), SCHED_OTHER, &(struct sched_param) {});
}

static void step(unsigned short *seed)
{
	PMUPIPE_SPAN("step");

	for (long parts = 10 + nrand48(seed) % 40; parts; parts--) {
		pthread_mutex_lock(&lock);
		pthread_mutex_unlock(&lock);
		for (volatile int i = 0; i < 500 * factor; i++)
			;
	}
}

int main(int argc, char **argv)
{
	int masker = open("/sys/module/irq_masker/parameters/mask_us", O_WRONLY);
	unsigned short seed[3] = { 1 };
	long due_ns, end_ns;
	pthread_t thread;

	if (argc < 2)
		errx(EXIT_FAILURE, "usage: stalling WAY [FACTOR]");
	way = argv[1];
	if (argc > 2)
		factor = strtol(argv[2], NULL, 10);
	due_ns = now_ns() + PERIOD_NS;
	end_ns = now_ns() + LENGTH_NS;
	if (pthread_create(&thread, NULL, disturb, NULL))
		errx(EXIT_FAILURE, "no thread");
	if (!strcmp(way, "rival"))
		keep_cpu_for(PERIOD_NS / 4);
	while (now_ns() < end_ns) {
		step(seed);
		/* Pauses of its own choice, as long as the stalls, are none. */
		if (nrand48(seed) % 200 == 0)
			sleep_until(now_ns() + nrand48(seed) % (2 * STALL_NS));
		if (strcmp(way, "masked") != 0 || now_ns() < due_ns)
			continue;
		if (dprintf(masker, "%ld", STALL_NS / 1000) < 0)
			err(EXIT_FAILURE, "cannot mask interrupts");
		due_ns += PERIOD_NS;
	}
	return 0;
}
