// SPDX-License-Identifier: MIT
#include <sys/param.h>

#include "screen.h"
#include "view.h"

void view_init(struct view *view, const struct column *columns, size_t nr_columns,
	       uint64_t interval_ns)
{
	*view = (struct view) { columns, nr_columns, interval_ns, .shown = ALL_PANES };
}

void view_free(struct view *view)
{
	frame_free(&view->frame);
	history_free(&view->history);
	history_free(&view->recorded);
}

void view_add_frame(struct view *view, struct frame *frame)
{
	if (view->is_paused && view->frame.cores) {
		if (!view->recorded.cells)
			view->recorded = history_copy(&view->history);
		history_add(&view->recorded, frame, view->nr_columns);
		frame_free(frame);
		return;
	}
	if (view->recorded.cells) {
		history_free(&view->history);
		view->history = view->recorded;
		view->recorded = (struct history) {};
	}
	history_add(&view->history, frame, view->nr_columns);
	frame_free(&view->frame);
	view->frame = *frame;
}

bool view_take_key(struct view *view, int key)
{
	size_t page = MAX(screen_height() / 2, 1);

	switch (key) {
	case 'q':
	case 'Q':
		return false;
	case ' ':
	case 'p':
		view->is_paused = !view->is_paused;
		break;
	case '>':
	case 's':
	case PRESSED_RIGHT:
		view->chosen = (view->chosen + 1) % view->nr_columns;
		break;
	case '<':
	case PRESSED_LEFT:
		view->chosen = (view->chosen ?: view->nr_columns) - 1;
		break;
	case 'r':
		view->is_reversed = !view->is_reversed;
		break;
	case '\t':
		view->shown = (view->shown + 1) % (NR_PANES + 1);
		view->nr_scrolled = 0;
		break;
	case PRESSED_DOWN:
	case PRESSED_PAGE_DOWN:
		view->nr_scrolled += key == PRESSED_DOWN ? 1 : page;
		break;
	case PRESSED_UP:
	case PRESSED_PAGE_UP:
		view->nr_scrolled -= MIN(view->nr_scrolled, key == PRESSED_UP ? 1 : page);
		break;
	}
	return true;
}
