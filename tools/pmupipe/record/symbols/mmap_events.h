/* SPDX-License-Identifier: MIT */
/* Hears from perf of each fork, exec and executable mapping, even of a process that is gone. */
#ifndef RECORD_SYMBOLS_MMAP_EVENTS_H
#define RECORD_SYMBOLS_MMAP_EVENTS_H

#include <linux/perf_event.h>
#include <stdbool.h>

#include "spaces.h"

struct mmap_events {
	/* Readable after each event if it is prompt, or else when half full. -1 without perf. */
	int fd;
	struct perf_event_mmap_page **rings;
	size_t nr_rings;
	size_t ring_bytes;
};

/* Of all processes if that is allowed, or else of our descendants. */
void mmap_events_open(struct mmap_events *events, bool is_prompt);
/* Applies all that has happened so far. */
void mmap_events_read(struct mmap_events *events, struct spaces *spaces);
void mmap_events_close(struct mmap_events *events);

#endif
