/* SPDX-License-Identifier: MIT */
/* The cores' lines of the latest frames, in fixed memory. */
#ifndef TOP_HISTORY_H
#define TOP_HISTORY_H

#include "frame.h"

#define HISTORY_LENGTH	256

/* Starts as all zero. */
struct history {
	struct cell *cells;	/* by frame, line and column */
	size_t nr_lines;
	size_t nr_columns;
	uint64_t nr_frames;
};

void history_add(struct history *history, const struct frame *frame, size_t nr_columns);
/* The latest frame has @age 0. Its value is NaN where nothing is known. */
struct cell history_cell(const struct history *history, size_t line, size_t column, size_t age);
/* The greatest of the latest @length cells. */
struct cell history_peak(const struct history *history, size_t line, size_t column, size_t length);
struct history history_copy(const struct history *history);
void history_free(struct history *history);

#endif
