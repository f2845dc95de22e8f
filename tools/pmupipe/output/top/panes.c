// SPDX-License-Identifier: MIT
#include <math.h>

#include "model/metrics/metrics.h"
#include "panes.h"
#include "screen.h"
#include "util/terminal.h"

#define ID_WIDTH	8
#define CELL_WIDTH	8
#define MAX_TITLE_WIDTH	28
#define GUTTER		1
/* Below this, there is no room for process ids, or for a second column. */
#define NARROW		60

static struct short_text as_cell(const struct column *column, struct cell cell,
				 struct cell_marks *marks)
{
	struct short_text number = as_metric((struct metric_value) { cell.value }), text;

	if (isnan(cell.value)) {
		marks->missing = true;
		return number;
	}
	if (column->kind == COLUMN_BUSY)
		snprintf(number.text, sizeof(number.text), "%.1f%%", cell.value);
	else if (column->kind == COLUMN_EVENT || cell.value >= 1e4)
		number = as_rounded(cell.value);
	marks->estimated |= cell.estimated;
	marks->partial |= cell.partial;
	snprintf(text.text, sizeof(text.text), "%s%s%.20s", cell.partial ? ">" : "",
		 cell.estimated ? "~" : "", number.text);
	return text;
}

/* The latest is on the right. What was not counted is a gap, and zero is not. */
static void draw_history(const struct view *view, int y, int x, int width, size_t line,
			 size_t column, double peak)
{
	char plot[HISTORY_LENGTH * sizeof("█")] = "", *end = plot;
	int length = MIN(width, HISTORY_LENGTH);

	for (int age = length - 1; age >= 0; age--) {
		double value = trend_cell(&view->history, line, column, age).value;
		double share = peak > 0 ? fmin(fmax(value / peak, 0), 1) : 0;

		end = stpcpy(end, isnan(value) ? " " : plot_level(share, screen_has_utf8()));
	}
	screen_put(y, x + width - length, length, LOOK_PLOT, plot);
}

size_t pane_nr_lines(const struct view *view, enum pane pane)
{
	if (pane == PANE_METRICS)
		return view->columns.nr;
	if (pane == PANE_FUNCTIONS)
		return view->frame.nr_functions;
	/* The whole has the pane of the metrics. */
	return pane == PANE_CORES ? view->frame.nr_cores - 1 : view->frame.nr_threads;
}

static size_t nr_shown(const struct view *view, enum pane pane, struct area area)
{
	return MIN(pane_nr_lines(view, pane) - area.nr_scrolled, (size_t)area.height - 1);
}

/* Like "Threads", or "Threads 1-9 of 40". */
static void draw_heading(const struct view *view, enum pane pane, struct area area,
			 const char *name, int width)
{
	size_t nr = nr_shown(view, pane, area), all = pane_nr_lines(view, pane);
	char *text = format("%s %zu-%zu of %zu", name, area.nr_scrolled + 1, area.nr_scrolled + nr,
			    all);

	screen_fill(area.y, LOOK_HEADING);
	screen_put(area.y, 0, width, LOOK_HEADING,
		   nr < all && (int)strlen(text) <= width ? text : name);
	free(text);
}

static int title_width(const struct column *column)
{
	return MIN((int)text_width(column->title), MIN(MAX_TITLE_WIDTH, screen_width() / 2));
}

static void draw_metrics(const struct view *view, struct area area, struct cell_marks *marks)
{
	int name_width = MIN(MAX_TITLE_WIDTH - 2, screen_width() / 3), now_end, plot_x, plot_width;
	const struct line *whole = view->frame.cores;

	for (size_t i = 0; i < view->columns.nr; i++)
		name_width = MAX(name_width, title_width(&view->columns.all[i]));
	now_end = name_width + GUTTER + CELL_WIDTH;
	plot_x = now_end + 2 * GUTTER;
	plot_width = screen_width() - plot_x - GUTTER - CELL_WIDTH;

	draw_heading(view, PANE_METRICS, area, "Metrics", name_width);
	screen_put_right(area.y, now_end, LOOK_HEADING, "now");
	if (plot_width >= CELL_WIDTH) {
		screen_put(area.y, plot_x, plot_width, LOOK_HEADING, whole->name);
		screen_put_right(area.y, screen_width(), LOOK_HEADING, "peak");
	}
	for (size_t nth = 0; nth < nr_shown(view, PANE_METRICS, area); nth++) {
		size_t i = area.nr_scrolled + nth;
		enum look look = i == view->chosen ? LOOK_CHOSEN : LOOK_PLAIN;
		const struct column *column = &view->columns.all[i];
		int y = area.y + 1 + (int)nth;
		struct cell peak;

		screen_put(y, 0, name_width, look, column->title);
		screen_put_right(y, now_end, look, as_cell(column, whole->cells[i], marks).text);
		if (plot_width < CELL_WIDTH)
			continue;
		peak = trend_peak(&view->history, whole->place, i, plot_width);
		draw_history(view, y, plot_x, plot_width, whole->place, i, peak.value);
		screen_put_right(y, screen_width(), look, as_cell(column, peak, marks).text);
	}
}

static int column_width(const struct column *column)
{
	return GUTTER + MAX(title_width(column), CELL_WIDTH);
}

/* What the tables of the cores and of the threads have to the left of their numbers. */
static int label_width(const struct view *view)
{
	int width = screen_width(), numbers = 0;

	if (width < NARROW)
		return MAX(width - column_width(&view->columns.all[view->chosen]), 0);
	for (size_t i = 0; i < view->columns.nr; i++)
		numbers += column_width(&view->columns.all[i]);
	return MAX(2 * ID_WIDTH + TASK_COMM_LEN - 1, width - numbers);
}

/* The first column that does not fit. */
static size_t end_column(const struct view *view)
{
	size_t end = view->first_column;
	int x = label_width(view);

	for (; end < view->columns.nr; end++) {
		x += column_width(&view->columns.all[end]);
		if (x > screen_width())
			break;
	}
	return end;
}

void panes_follow_choice(struct view *view)
{
	view->first_column = 0;
	while (view->first_column < view->chosen && end_column(view) <= view->chosen)
		view->first_column++;
}

/* Of @line, or without one the titles. */
static void draw_cells(const struct view *view, int y, const struct line *line,
		       struct cell_marks *marks)
{
	size_t end = end_column(view);
	int x = label_width(view);

	for (size_t i = view->first_column; i < end; i++) {
		const struct column *column = &view->columns.all[i];

		x += column_width(column);
		if (line)
			screen_put_right(y, x, i == view->chosen ? LOOK_CHOSEN : LOOK_PLAIN,
					 as_cell(column, line->cells[i], marks).text);
		else
			screen_put(y, x - title_width(column), title_width(column), LOOK_HEADING,
				   column->title);
	}
}

static int compare_places(const void *a, const void *b, void *unused)
{
	const struct line *left = a, *right = b;

	return (left->place > right->place) - (left->place < right->place);
}

/* The greatest first unless reversed, and what was not counted always last. */
static int compare_in(const struct view *view, size_t column, const struct line *a,
		      const struct line *b)
{
	double left = a->cells[column].value, right = b->cells[column].value;
	int order = (left < right) - (left > right);

	return !!isnan(left) - !!isnan(right) ?: view->is_reversed ? -order : order;
}

static int compare_chosen(const void *a, const void *b, void *context)
{
	const struct view *view = context;

	return compare_in(view, view->chosen, a, b) ?: compare_in(view, BUSY_COLUMN, a, b) ?:
	       compare_places(a, b, NULL);
}

/* One scale for all CPUs, and one for each core type. */
static double core_scale(const struct view *view, const struct line *line, int length)
{
	const struct frame *frame = &view->frame;
	double peak = NAN;

	if (view->chosen == BUSY_COLUMN)
		return 100;
	if (line->place < frame->first_cpu)
		return trend_peak(&view->history, line->place, view->chosen, length).value;
	for (size_t i = frame->first_cpu; i < frame->nr_cores; i++)
		peak = fmax(peak, trend_peak(&view->history, i, view->chosen, length).value);
	return peak;
}

static void draw_cores(struct view *view, struct area area, struct cell_marks *marks)
{
	struct frame *frame = &view->frame;
	size_t nr = nr_shown(view, PANE_CORES, area);
	int name_width = 0, plot_width;
	double scale = NAN;

	/* CPUs keep their order as long as they all fit. */
	qsort_r(frame->cores + frame->first_cpu, frame->nr_cores - frame->first_cpu,
		sizeof(struct line),
		nr < pane_nr_lines(view, PANE_CORES) ? compare_chosen : compare_places, view);
	for (size_t i = 1; i < frame->nr_cores; i++)
		name_width = MAX(name_width, (int)text_width(frame->cores[i].name));
	name_width = MIN(name_width, label_width(view));
	plot_width = label_width(view) - name_width - 2 * GUTTER;

	draw_heading(view, PANE_CORES, area, "Cores", label_width(view));
	draw_cells(view, area.y, NULL, marks);
	for (size_t i = 0; i < nr; i++) {
		const struct line *line = &frame->cores[1 + area.nr_scrolled + i];
		int y = area.y + 1 + (int)i;

		if (!i || line[-1].place < frame->first_cpu)
			scale = core_scale(view, line, MAX(plot_width, 0));
		screen_put(y, 0, name_width, LOOK_PLAIN, line->name);
		draw_history(view, y, name_width + 2 * GUTTER, plot_width, line->place,
			     view->chosen, scale);
		draw_cells(view, y, line, marks);
	}
}

static void draw_id(int y, int end_x, uint32_t id)
{
	struct short_text text;

	snprintf(text.text, sizeof(text.text), "%u", id);
	screen_put_right(y, end_x, LOOK_PLAIN, text.text);
}

static void draw_threads(struct view *view, struct area area, struct cell_marks *marks)
{
	int width = label_width(view), name_width = width;
	bool has_pids = screen_width() >= NARROW, has_tids = width >= 2 * ID_WIDTH;
	struct frame *frame = &view->frame;

	name_width -= (has_pids + has_tids) * ID_WIDTH;
	if (frame->nr_threads)
		qsort_r(frame->threads, frame->nr_threads, sizeof(struct line), compare_chosen,
			view);

	/* Over the spaces before a short "pid". */
	draw_heading(view, PANE_THREADS, area, "Threads", name_width + has_tids * ID_WIDTH / 2);
	if (has_pids)
		screen_put_right(area.y, width - ID_WIDTH, LOOK_HEADING, "pid");
	if (has_tids)
		screen_put_right(area.y, width, LOOK_HEADING, "tid");
	draw_cells(view, area.y, NULL, marks);
	for (size_t i = 0; i < nr_shown(view, PANE_THREADS, area); i++) {
		const struct line *line = &frame->threads[area.nr_scrolled + i];
		int y = area.y + 1 + (int)i;

		screen_put(y, 0, line->tid ? name_width : width, LOOK_PLAIN, line->name);
		if (line->tid && has_pids)
			draw_id(y, width - ID_WIDTH, line->pid);
		if (line->tid && has_tids)
			draw_id(y, width, line->tid);
		draw_cells(view, y, line, marks);
	}
}

static void draw_functions(struct view *view, struct area area, struct cell_marks *marks)
{
	struct frame *frame = &view->frame;

	if (frame->nr_functions)
		qsort_r(frame->functions, frame->nr_functions, sizeof(struct line), compare_chosen,
			view);
	draw_heading(view, PANE_FUNCTIONS, area, "Functions", label_width(view));
	draw_cells(view, area.y, NULL, marks);
	for (size_t i = 0; i < nr_shown(view, PANE_FUNCTIONS, area); i++) {
		const struct line *line = &frame->functions[area.nr_scrolled + i];

		screen_put(area.y + 1 + (int)i, 0, label_width(view), LOOK_PLAIN, line->name);
		draw_cells(view, area.y + 1 + (int)i, line, marks);
	}
}

void pane_draw(struct view *view, enum pane pane, struct area area, struct cell_marks *marks)
{
	if (pane == PANE_METRICS)
		draw_metrics(view, area, marks);
	else if (pane == PANE_CORES)
		draw_cores(view, area, marks);
	else if (pane == PANE_THREADS)
		draw_threads(view, area, marks);
	else
		draw_functions(view, area, marks);
}
