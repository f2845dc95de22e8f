/* SPDX-License-Identifier: MIT */
/* The tables of the screen. */
#ifndef OUTPUT_TOP_PANES_H
#define OUTPUT_TOP_PANES_H

#include "view.h"

/* The lines of the screen that a pane has, the first for its heading. */
struct area {
	int y;
	int height;
	size_t nr_scrolled;
};

/* Those that the screen must explain. Starts as all zero. */
struct cell_marks {
	bool estimated;
	bool partial;
	bool missing;
};

/* Without its heading. */
size_t pane_nr_lines(const struct view *view, enum pane pane);
/* Moves the columns sideways until the chosen one is in sight. */
void panes_follow_choice(struct view *view);
void pane_draw(struct view *view, enum pane pane, struct area area, struct cell_marks *marks);

#endif
