/* SPDX-License-Identifier: MIT */
#ifndef PMUPIPE_BASE_CLOCK_H
#define PMUPIPE_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

#define NS_PER_US	UINT64_C(1000)
#define NS_PER_MS	UINT64_C(1000000)
#define NS_PER_S	UINT64_C(1000000000)

static inline uint64_t pmupipe_clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

static inline struct timespec pmupipe_timespec(uint64_t ns)
{
	return (struct timespec) { (time_t)(ns / NS_PER_S), (long)(ns % NS_PER_S) };
}

#endif
