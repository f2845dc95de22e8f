/* SPDX-License-Identifier: MIT */
/* What the clients' processes counted between any two moments, interpolated within a run. */
#ifndef ANALYSIS_PROCESS_SERIES_H
#define ANALYSIS_PROCESS_SERIES_H

#include "capture/capture.h"

/* Running totals go to a temporary file, so that memory does not grow with the capture. */
struct process_series {
	size_t nr_events;
	size_t point_words;
	void *by_pid;
	int fd;
	uint64_t file_bytes;
	uint64_t start_ns;	/* what lies outside these two is not known */
	uint64_t end_ns;
	uint64_t period_ns;	/* the longest */
};

/* Reads the whole capture, and rewinds it. */
void process_series_load(struct process_series *series, struct capture *capture);
void process_series_free(struct process_series *series);
/* Fills in @counts, by event: NaN where it is not known. False if none is. */
bool process_series_between(struct process_series *series, uint32_t pid, uint64_t start_ns,
			    uint64_t end_ns, double *counts);

#endif
