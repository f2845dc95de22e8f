// SPDX-License-Identifier: MIT
#include <sys/param.h>

#include "base/clock.h"
#include "options.h"
#include "pmupipe_packet.h"
#include "util/parse.h"
#include "util/text.h"

#define MAX_WINDOW_NS		(3600 * NS_PER_S)
#define DEFAULT_MAX_CAPTURES	100
#define DEFAULT_MAX_BYTES	(1U << 30)
/* What a default ring has room for on each CPU. */
#define SWITCHES_PER_S		10000
/* Until the recorder has heard of a trigger in a client. */
#define NOTICE_NS		(200 * NS_PER_MS)

void flight_options_check(struct flight_options *options)
{
	if (!options->history_ns &&
	    (options->has_triggers || options->after_ns != NOT_GIVEN ||
	     options->min_interval_ns != NOT_GIVEN || options->max_captures || options->max_bytes))
		errx(EXIT_USAGE, "triggers and their limits are for a flight recorder: add --flight 2s");
	if (options->after_ns == NOT_GIVEN)
		options->after_ns = options->history_ns / 4;
	if (options->history_ns > MAX_WINDOW_NS || options->after_ns > MAX_WINDOW_NS)
		errx(EXIT_USAGE, "--flight and --after are too long: choose at most 1h for each");
	if (options->min_interval_ns == NOT_GIVEN)
		options->min_interval_ns = NS_PER_S;
	options->max_captures = options->max_captures ?: DEFAULT_MAX_CAPTURES;
	options->max_bytes = options->max_bytes ?: DEFAULT_MAX_BYTES;
}

/* A ring may have just given up a part, and another may be half out of the window. */
static double room_for(double packets, size_t header_bytes, unsigned int nr_events)
{
	return packets * (double)(header_bytes + nr_events * sizeof(struct pmupipe_pkt_pair)) *
	       PMUPIPE_OVERWRITE_PARTS / (PMUPIPE_OVERWRITE_PARTS - 3);
}

uint64_t flight_ring_bytes(const struct flight_options *options, uint64_t wanted_bytes,
			   uint64_t period_ns, size_t sample_bytes, unsigned int nr_events,
			   bool has_switches)
{
	double window_ns = (double)(options->history_ns + options->after_ns);
	double least = room_for(window_ns / (double)period_ns, sample_bytes, nr_events);
	double ample = least * (1 + NOTICE_NS / window_ns);

	if (least > (double)(wanted_bytes ?: PMUPIPE_RING_MAX_BYTES))
		errx(EXIT_USAGE,
		     "the samples of --flight and --after take %s on each CPU: choose less, a longer --period, or a --buffer-size of up to 256M",
		     as_size((uint64_t)least).text);
	if (has_switches)
		ample += room_for((window_ns + NOTICE_NS) / NS_PER_S * SWITCHES_PER_S,
				  sizeof(struct pmupipe_pkt_sched), nr_events);
	return MAX(wanted_bytes ?: (uint64_t)MIN(ample, PMUPIPE_RING_MAX_BYTES),
		   PMUPIPE_OVERWRITE_MIN_BYTES);
}
