// SPDX-License-Identifier: MIT
#include <math.h>
#include <string.h>

#include "trend.h"

static size_t size_of(const struct trend *history)
{
	return HISTORY_LENGTH * history->nr_lines * history->nr_columns * sizeof(struct cell);
}

static struct cell *cells_of(const struct trend *history, uint64_t frame, size_t line)
{
	return history->cells +
	       (frame % HISTORY_LENGTH * history->nr_lines + line) * history->nr_columns;
}

void trend_add(struct trend *history, const struct frame *frame, size_t nr_columns)
{
	if (!history->cells) {
		*history = (struct trend) { NULL, frame->nr_cores, nr_columns };
		history->cells = zeroed(size_of(history), 1);
	}
	for (const struct line *line = frame->cores; line < frame->cores + frame->nr_cores; line++)
		memcpy(cells_of(history, history->nr_frames, line->place), line->cells,
		       nr_columns * sizeof(struct cell));
	history->nr_frames++;
}

struct cell trend_cell(const struct trend *history, size_t line, size_t column, size_t age)
{
	if (age >= history->nr_frames || age >= HISTORY_LENGTH)
		return (struct cell) { NAN };
	return cells_of(history, history->nr_frames - 1 - age, line)[column];
}

struct cell trend_peak(const struct trend *history, size_t line, size_t column, size_t length)
{
	struct cell peak = { NAN };

	for (size_t age = 0; age < length; age++) {
		struct cell cell = trend_cell(history, line, column, age);

		if (isnan(peak.value) || cell.value > peak.value)
			peak = cell;
	}
	return peak;
}

struct trend trend_copy(const struct trend *history)
{
	struct trend copy = *history;

	copy.cells = memcpy(zeroed(size_of(history), 1), history->cells, size_of(history));
	return copy;
}
