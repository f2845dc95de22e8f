/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps the ticks of all captures together from starving a CPU. */
#ifndef PMUPIPE_THROTTLE_H
#define PMUPIPE_THROTTLE_H

#include <linux/kernel.h>
#include <linux/time64.h>

/*
 * The time from a tick's expiry to the end of its reading may average a
 * quarter of the CPU. Leaving the interrupt costs about as much again.
 */
#define THROTTLE_FACTOR		4
/* A long delay is someone else's doing, and must not throttle by itself. */
#define THROTTLE_COST_MAX_NS	NSEC_PER_MSEC
#define THROTTLE_BURST_NS	(2 * THROTTLE_FACTOR * THROTTLE_COST_MAX_NS)

/* One for each CPU, which alone uses it, with interrupts off. Times are CLOCK_MONOTONIC. */
struct pmupipe_throttle {
	s64 charged_until_ns;
	s64 rest_until_ns;	/* the earliest time for another tick */
	unsigned int nr_samplers;
};

static inline void pmupipe_throttle_charge(struct pmupipe_throttle *throttle, s64 expiry_ns,
					   s64 now_ns)
{
	s64 cost_ns = now_ns - max(expiry_ns, throttle->charged_until_ns);

	throttle->charged_until_ns = now_ns;
	throttle->rest_until_ns = max_t(s64, throttle->rest_until_ns, now_ns - THROTTLE_BURST_NS) +
				  THROTTLE_FACTOR * min_t(s64, cost_ns, THROTTLE_COST_MAX_NS);
}

#endif
