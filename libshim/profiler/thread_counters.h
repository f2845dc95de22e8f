/* SPDX-License-Identifier: MIT */
/* One thread's counts: read from the registers where Linux offers them, else by a system call. */
#ifndef PMUPIPE_PROFILER_THREAD_COUNTERS_H
#define PMUPIPE_PROFILER_THREAD_COUNTERS_H

#include "codec/spans.h"
#include "counts_fd.h"
#include "registers.h"

#define PMUPIPE_PMU_DIRECTORY	"/sys/bus/event_source/devices"
#define PMUPIPE_CORE_PMU_PREFIX	"armv"
#define PMUPIPE_CORE_PMUS	PMUPIPE_PMU_DIRECTORY "/" PMUPIPE_CORE_PMU_PREFIX "*"

struct pmupipe_reading {
	uint64_t counted;	/* a bit for each event */
	uint64_t epoch;		/* readings of two epochs cannot be subtracted */
	uint64_t values[PMUPIPE_MAX_EVENTS];
};

struct pmupipe_thread_counters {
	enum pmupipe_span_way way;
	enum pmupipe_span_obstacle obstacle;
	bool was_outranked;	/* its own counters were taken from it */
	size_t nr_pages;
	/* Of its own events. NULL for one that the cores lack. */
	struct perf_event_mmap_page *pages[PMUPIPE_MAX_EVENTS];
	struct pmupipe_span_setup setup;
	int group_fd;		/* of perf's way, with the id of its leader */
	uint64_t group_id;
};

/* Tries the direct way, for the calling thread and the setup in @counters. */
void pmupipe_thread_counters_open(struct pmupipe_thread_counters *counters);
/* Where that has met an obstacle. */
void pmupipe_thread_counters_open_group(struct pmupipe_thread_counters *counters);
bool pmupipe_thread_counters_read_group(struct pmupipe_thread_counters *counters,
					struct pmupipe_reading *reading);
void pmupipe_thread_counters_close(struct pmupipe_thread_counters *counters);

static inline bool pmupipe_is_counting(const struct pmupipe_thread_counters *counters)
{
	return PMUPIPE_HAS_COUNTERS && counters->way;
}

static inline bool pmupipe_was_outranked(const struct pmupipe_thread_counters *counters)
{
	return PMUPIPE_HAS_COUNTERS && counters->was_outranked;
}

__attribute__((always_inline))
static inline bool pmupipe_read_pages(const struct pmupipe_thread_counters *counters,
				      uint64_t *values)
{
	for (size_t i = counters->nr_pages; i--;)
		if (counters->pages[i] && !pmupipe_read_page(counters->pages[i], &values[i]))
			return false;
	return true;
}

__attribute__((always_inline))
static inline bool pmupipe_read_directly(struct pmupipe_thread_counters *counters,
					 struct pmupipe_reading *reading, bool is_end)
{
	/* A system call does this by itself. */
	if (is_end)
		pmupipe_await_retirement();
	reading->epoch = 0;
	reading->counted = counters->setup.countable;
	if (pmupipe_read_pages(counters, reading->values))
		return true;
	/* A pinned event that once found no counter stays off. */
	reading->counted = 0;
	counters->was_outranked = true;
	return false;
}

__attribute__((always_inline))
static inline void pmupipe_read_from_module(const struct pmupipe_thread_counters *counters,
					    struct pmupipe_reading *reading)
{
	int fd = pmupipe_counts_fd();
	struct pmupipe_ioc_counts request = {
		sizeof(request), counters->setup.events.nr, (uintptr_t)reading->values,
	};

	/* After a failure, nothing is counted. */
	pmupipe_quiet_ioctl(fd, PMUPIPE_IOC_READ_COUNTS, &request);
	reading->counted = request.out_counted;
	reading->epoch = request.out_epoch;
}

/* Needs a way. False if the counters must be opened again. */
__attribute__((always_inline))
static inline bool pmupipe_thread_counters_read(struct pmupipe_thread_counters *counters,
						struct pmupipe_reading *reading, bool is_end)
{
	if (counters->way == PMUPIPE_WAY_DIRECT)
		return pmupipe_read_directly(counters, reading, is_end);
	if (__builtin_expect(counters->way == PMUPIPE_WAY_PERF, 0))
		return pmupipe_thread_counters_read_group(counters, reading);
	pmupipe_read_from_module(counters, reading);
	return true;
}

#endif
