/* SPDX-License-Identifier: MIT */
/* What is on the screen, and what the user has asked of it. */
#ifndef OUTPUT_TOP_VIEW_H
#define OUTPUT_TOP_VIEW_H

#include "trend.h"

enum pane { PANE_METRICS, PANE_CORES, PANE_THREADS, PANE_FUNCTIONS, NR_PANES };

#define ALL_PANES	NR_PANES

struct view {
	struct columns columns;
	uint64_t interval_ns;
	struct frame frame;		/* all zero until the first */
	struct trend history;		/* up to that frame */
	/* The same two up to now, during a pause; otherwise all zero. */
	struct frame unseen_frame;
	struct trend unseen_history;
	size_t chosen;			/* the column to sort by */
	size_t first_column;
	enum pane shown;		/* or ALL_PANES */
	size_t nr_scrolled;		/* lines of the last pane shown */
	bool has_functions;
	bool is_reversed;
	bool is_paused;
};

void view_init(struct view *view, const struct model *model, uint64_t interval_ns);
void view_free(struct view *view);
/* Of the interval that @model has finished. */
void view_add_frame(struct view *view, const struct model *model);
/* Returns false for one that quits. */
bool view_take_key(struct view *view, int key);
void view_draw(struct view *view);

#endif
