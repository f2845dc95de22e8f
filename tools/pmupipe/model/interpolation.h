/* SPDX-License-Identifier: MIT */
/* What the clients' processes counted between any two moments, interpolated within a run. */
#ifndef MODEL_INTERPOLATION_H
#define MODEL_INTERPOLATION_H

#include "read/capture.h"
#include "scaled_count.h"

/* Running totals go to a temporary file, so that memory does not grow with the capture. */
struct process_series {
	const struct description *description;
	bool multiplexed;
	size_t event_words;
	size_t point_words;
	void *by_id;
	int fd;
	uint64_t file_bytes;
	uint64_t start_ns;	/* what lies outside these two is not known */
	uint64_t end_ns;
	uint64_t period_ns;	/* the longest */
};

/* Reads the whole capture, and rewinds it. */
void process_series_load(struct process_series *series, struct capture *capture);
void process_series_free(struct process_series *series);
/*
 * For a process or, if the capture is multiplexed, for its thread @tid unless that is 0.
 * Fills in @counts, by event: not scaled, and NaN where it is not known. False if none is.
 * If the capture is multiplexed, also fills in pools_per_event() @pools for each event.
 */
bool process_series_between(struct process_series *series, uint32_t pid, uint32_t tid,
			    uint64_t start_ns, uint64_t end_ns, double *counts,
			    struct turn_pool *pools);

/* One for each core type, one for a type that is not known, and one for CPUs without turns. */
static inline size_t pools_per_event(const struct description *description)
{
	return description->nr_cores + 2;
}

#endif
