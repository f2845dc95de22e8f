/* SPDX-License-Identifier: MIT */
/* Times a piece of instrumentation, by the thread's own clock and by the wall's. */
#ifndef BENCH_EDGES_H
#define BENCH_EDGES_H

#include <stdio.h>
#include <time.h>

/* Enough to go round every buffer, both before and within the window. */
#define WARM_UP_TURNS	60000
#define TIMED_TURNS	200000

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
	double bare, thread, wall, edges = (double)TIMED_TURNS * edges_per_turn;

	bare = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
	repeat(no_edges, TIMED_TURNS);
	bare = nanoseconds(CLOCK_THREAD_CPUTIME_ID) - bare;

	repeat(turn, WARM_UP_TURNS);
	thread = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
	wall = nanoseconds(CLOCK_MONOTONIC_RAW);
	repeat(turn, TIMED_TURNS);
	wall = nanoseconds(CLOCK_MONOTONIC_RAW) - wall;
	thread = nanoseconds(CLOCK_THREAD_CPUTIME_ID) - thread;
	printf("%f %f %d\n", (thread - bare) / edges, (wall - bare) / edges,
	       WARM_UP_TURNS + TIMED_TURNS);
}

#endif
