/* SPDX-License-Identifier: MIT */
/* Times a piece of instrumentation, by the thread's own clock and by the wall's. */
#ifndef BENCH_EDGES_H
#define BENCH_EDGES_H

#include <stdio.h>
#include <time.h>

/* Enough to go round every buffer, both before and within the window. */
#define WARM_UP_TURNS	60000
#define TIMED_TURNS	200000
/* The recorder works in bursts, and one more or less must not show in the figure. */
#define MIN_WINDOW_NS	500e6

static inline double nanoseconds(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

__attribute__((noinline)) static void no_edges(void)
{
	asm volatile("");
}

__attribute__((noinline)) static void repeat(void (*turn)(void), long turns)
{
	while (turns--)
		turn();
}

/* Prints the nanoseconds per edge in the thread and in all, and the number of turns. */
static inline void time_edges(void (*turn)(void), int edges_per_turn)
{
	double bare, thread, start, wall;
	long turns = 0;

	bare = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
	repeat(no_edges, TIMED_TURNS);
	bare = (nanoseconds(CLOCK_THREAD_CPUTIME_ID) - bare) / TIMED_TURNS;

	repeat(turn, WARM_UP_TURNS);
	thread = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
	start = nanoseconds(CLOCK_MONOTONIC_RAW);
	do {
		repeat(turn, TIMED_TURNS);
		turns += TIMED_TURNS;
		wall = nanoseconds(CLOCK_MONOTONIC_RAW) - start;
	} while (wall < MIN_WINDOW_NS);
	thread = nanoseconds(CLOCK_THREAD_CPUTIME_ID) - thread;
	printf("%f %f %ld\n", (thread / (double)turns - bare) / edges_per_turn,
	       (wall / (double)turns - bare) / edges_per_turn, WARM_UP_TURNS + turns);
}

#endif
