/* SPDX-License-Identifier: MIT */
/* The cores' lines of the latest frames, in fixed memory. */
#ifndef OUTPUT_TOP_TREND_H
#define OUTPUT_TOP_TREND_H

#include "frame.h"

#define HISTORY_LENGTH	256

/* Starts as all zero. */
struct trend {
	struct cell *cells;	/* by frame, line and column */
	size_t nr_lines;
	size_t nr_columns;
	uint64_t nr_frames;
};

void trend_add(struct trend *history, const struct frame *frame, size_t nr_columns);
/* The latest frame has @age 0. Its value is NaN where nothing is known. */
struct cell trend_cell(const struct trend *history, size_t line, size_t column, size_t age);
/* The greatest of the latest @length cells. */
struct cell trend_peak(const struct trend *history, size_t line, size_t column, size_t length);
struct trend trend_copy(const struct trend *history);

#endif
