/* SPDX-License-Identifier: MIT */
/* The figures of one interval, as the screen shows them. */
#ifndef OUTPUT_TOP_FRAME_H
#define OUTPUT_TOP_FRAME_H

#include "model/model.h"

#define BUSY_COLUMN	0

enum column_kind { COLUMN_BUSY, COLUMN_METRIC, COLUMN_EVENT };

struct column {
	enum column_kind kind;
	size_t index;	/* among the metrics or the events */
	char *title;
};

struct columns {
	struct column *all;
	size_t nr;
};

struct cell {
	double value;	/* NaN if it was not counted, or is not available */
	bool estimated;
	bool partial;
};

struct line {
	char *name;		/* any bytes */
	uint32_t pid;		/* these two are 0 unless it is a thread */
	uint32_t tid;
	size_t place;		/* in its frame, as that was made */
	struct cell *cells;	/* by column */
};

/* Starts as all zero. */
struct frame {
	/*
	 * The same in every frame: the whole, then each core type if there are several,
	 * then each CPU. With a target, the whole is that.
	 */
	struct line *cores;
	size_t nr_cores;
	size_t first_cpu;
	struct line *threads;	/* those that ran */
	size_t nr_threads;
	struct line *functions;	/* those that a tick found running */
	size_t nr_functions;
	uint64_t lost_switches;
};

struct columns columns_of(const struct model *model);
/* Of the interval that @model has finished. */
void frame_make(struct frame *frame, const struct model *model, const struct columns *columns);
void frame_free(struct frame *frame);

#endif
