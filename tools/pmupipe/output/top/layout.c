// SPDX-License-Identifier: MIT
/* Shares the screen among a title, the panes, a legend and the keys. */
#include "panes.h"
#include "screen.h"
#include "util/text.h"

/* A heading and a line. */
#define MIN_PANE_HEIGHT	2
/* The title, the legend and the keys. */
#define NR_OTHER_LINES	3

static void put_line(int y, enum look look, char *text)
{
	screen_put(y, 0, screen_width(), look, text);
	free(text);
}

static void draw_title(const struct view *view)
{
	put_line(0, view->is_paused ? LOOK_ALERT : LOOK_PLAIN,
		 format("%s, every %s, by %s (%zu of %zu)%s",
			view->is_paused ? "PAUSED" : "pmupipe top",
			as_duration(view->interval_ns).text, view->columns.all[view->chosen].title,
			view->chosen + 1, view->columns.nr,
			view->is_reversed ? ", least first" : ""));
}

static void draw_legend(const struct view *view, int y, const struct cell_marks *marks)
{
	if (view->frame.lost_switches)
		put_line(y, LOOK_ALERT,
			 format("%s switches were lost: raise --buffer-size.   ~ an estimate   > only a part",
				as_rounded((double)view->frame.lost_switches).text));
	else
		put_line(y, LOOK_PLAIN,
			 format("%s%s%s", marks->estimated ? "~ an estimate   " : "",
				marks->partial ? "> only a part   " : "",
				marks->missing ? "n/a not counted, or not available" : ""));
}

static int wanted_height(const struct view *view, enum pane pane)
{
	return 1 + (int)pane_nr_lines(view, pane);
}

/* The threads come and go, so the others' heights must not depend on them. */
static void share_height(const struct view *view, int height, int *heights)
{
	if (view->shown != ALL_PANES) {
		heights[view->shown] = height;
		return;
	}
	if (height >= PANE_FUNCTIONS * MIN_PANE_HEIGHT) {
		int shared = height * 2 / 3, cores = wanted_height(view, PANE_CORES);

		heights[PANE_METRICS] = MIN(wanted_height(view, PANE_METRICS),
					    MAX(shared / 2, shared - cores));
		heights[PANE_CORES] = MIN(cores, shared - heights[PANE_METRICS]);
	}
	heights[PANE_THREADS] = height - heights[PANE_METRICS] - heights[PANE_CORES];
	if (view->has_functions && heights[PANE_THREADS] >= 3 * MIN_PANE_HEIGHT)
		heights[PANE_FUNCTIONS] = heights[PANE_THREADS] * 2 / 5;
	heights[PANE_THREADS] -= heights[PANE_FUNCTIONS];
}

static void draw_panes(struct view *view, struct area area, struct cell_marks *marks)
{
	enum pane scrolled = view->shown == ALL_PANES ? PANE_THREADS : view->shown;
	int heights[NR_PANES] = {};

	share_height(view, area.height, heights);
	view->nr_scrolled = MIN(view->nr_scrolled,
				(size_t)MAX(wanted_height(view, scrolled) - heights[scrolled], 0));
	panes_follow_choice(view);
	for (enum pane pane = 0; pane < NR_PANES; pane++) {
		area.height = heights[pane];
		area.nr_scrolled = pane == scrolled ? view->nr_scrolled : 0;
		/* Beside the others, the metrics follow the chosen one. */
		if (pane == PANE_METRICS && pane != scrolled)
			area.nr_scrolled = MAX((int)view->chosen + 1 - (area.height - 1), 0);
		if (area.height > 0)
			pane_draw(view, pane, area, marks);
		area.y += area.height;
	}
}

void view_draw(struct view *view)
{
	int height = screen_height();
	bool has_footer = height >= NR_OTHER_LINES + 2 * MIN_PANE_HEIGHT;
	bool has_title = height > MIN_PANE_HEIGHT;
	struct area area = { has_title, height - (has_footer ? NR_OTHER_LINES : has_title) };
	struct cell_marks marks = {};

	screen_begin();
	if (has_title)
		draw_title(view);
	if (view->frame.cores)
		draw_panes(view, area, &marks);
	if (has_footer) {
		draw_legend(view, height - 2, &marks);
		screen_put(height - 1, 0, screen_width(), LOOK_PLAIN,
			   "q quit  Space pause  < > sort column  r reverse  Tab one pane  Up Down scroll");
	}
	screen_show();
}
