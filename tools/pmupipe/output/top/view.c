// SPDX-License-Identifier: MIT
#include "screen.h"
#include "view.h"

void view_init(struct view *view, const struct model *model, uint64_t interval_ns)
{
	*view = (struct view) { columns_of(model), interval_ns, .shown = ALL_PANES };
}

void view_free(struct view *view)
{
	for (size_t i = 0; i < view->columns.nr; i++)
		free(view->columns.all[i].title);
	free(view->columns.all);
	frame_free(&view->frame);
	free(view->history.cells);
	frame_free(&view->unseen_frame);
	free(view->unseen_history.cells);
}

void view_add_frame(struct view *view, const struct model *model)
{
	bool is_unseen = view->is_paused && view->frame.cores;
	struct frame *latest = is_unseen ? &view->unseen_frame : &view->frame;

	if (is_unseen && !latest->cores)
		view->unseen_history = trend_copy(&view->history);
	view->has_functions = model->description->has_ips;
	frame_free(latest);
	frame_make(latest, model, &view->columns);
	trend_add(is_unseen ? &view->unseen_history : &view->history, latest, view->columns.nr);
}

static void toggle_pause(struct view *view)
{
	view->is_paused = !view->is_paused;
	if (!view->unseen_frame.cores)
		return;
	frame_free(&view->frame);
	free(view->history.cells);
	view->frame = view->unseen_frame;
	view->history = view->unseen_history;
	view->unseen_frame = (struct frame) {};
	view->unseen_history = (struct trend) {};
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
		toggle_pause(view);
		break;
	case '>':
	case 's':
	case PRESSED_RIGHT:
		view->chosen = (view->chosen + 1) % view->columns.nr;
		break;
	case '<':
	case PRESSED_LEFT:
		view->chosen = (view->chosen ?: view->columns.nr) - 1;
		break;
	case 'r':
		view->is_reversed = !view->is_reversed;
		break;
	case '\t':
		view->shown = (view->shown + 1) % (NR_PANES + 1);
		view->shown += view->shown == PANE_FUNCTIONS && !view->has_functions;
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
