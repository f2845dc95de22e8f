/* SPDX-License-Identifier: MIT */
/* One thread's counts: read from the registers where Linux offers them, else from the module. */
#ifndef PMUPIPE_PROFILER_THREAD_COUNTERS_H
#define PMUPIPE_PROFILER_THREAD_COUNTERS_H

#include "codec/spans.h"

#define PMUPIPE_CORE_PMUS	"/sys/bus/event_source/devices/armv*"

struct pmupipe_reading {
	uint64_t counted;	/* a bit for each event */
	uint64_t epoch;		/* readings of two epochs cannot be subtracted */
	uint64_t values[PMUPIPE_MAX_EVENTS];
};

struct pmupipe_thread_counters {
	struct pmupipe_span_setup setup;
	enum pmupipe_span_way way;
	enum pmupipe_span_obstacle obstacle;
	/* Of the direct way, by event. NULL for one that the cores lack. */
	struct perf_event_mmap_page *pages[PMUPIPE_MAX_EVENTS];
	unsigned int nr_pages;
	bool must_reopen;	/* its own counters were taken from it */
};

/* Chooses the way, for the calling thread and the setup in @counters. */
void pmupipe_thread_counters_open(struct pmupipe_thread_counters *counters);
void pmupipe_thread_counters_close(struct pmupipe_thread_counters *counters);
/* These need a way. The second returns which of @counts are valid. */
void pmupipe_thread_counters_read(struct pmupipe_thread_counters *counters,
				  struct pmupipe_reading *reading);
uint64_t pmupipe_thread_counters_since(struct pmupipe_thread_counters *counters,
				       const struct pmupipe_reading *start, uint64_t *counts);

/* An inherited number may have been closed, and may since stand for anything. */
bool pmupipe_is_counts_fd(int fd);

#endif
