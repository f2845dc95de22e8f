// SPDX-License-Identifier: GPL-2.0-only
/*
 * clock_sandwich SECONDS PPM: reads the clock of spans between two readings of the raw one, in
 * bursts, with the counter's stated frequency off by PPM. Prints the worst error in nanoseconds,
 * how many readings came from the counter, and how many went backward.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "profiler/span_clock.h"

#define BURST	64
#define PAUSE_S	4

int main(int argc, char **argv)
{
	long nr = strtol(argv[1], NULL, 10) / PAUSE_S * BURST;
	long worst_ns = 0, nr_fast = 0, nr_backward = 0, ppm = strtol(argv[2], NULL, 10);
	struct pmupipe_span_clock clock = {};
	uint64_t last_ns = 0;

	pmupipe_span_clock_init(&clock);
	clock.mult += (int64_t)clock.mult * ppm / 1000000;
	for (long nth = 1; nth <= nr; nth++) {
		uint64_t before_ns, now_ns, after_ns;

		before_ns = pmupipe_clock_ns(CLOCK_MONOTONIC_RAW);
		if (pmupipe_span_clock_peek(&clock, &now_ns))
			nr_fast++;
		else
			now_ns = pmupipe_span_clock_sync(&clock);
		after_ns = pmupipe_clock_ns(CLOCK_MONOTONIC_RAW);

		worst_ns = MAX(worst_ns, (long)(before_ns - now_ns));
		worst_ns = MAX(worst_ns, (long)(now_ns - after_ns));
		nr_backward += now_ns < last_ns;
		last_ns = now_ns;
		usleep(nth % BURST ? 1 << lrand48() % 12 : PAUSE_S * 1000000);
	}
	printf("%ld %ld %ld\n", worst_ns, nr_fast, nr_backward);
	return 0;
}
