// SPDX-License-Identifier: MIT
#include <stdarg.h>
#include <string.h>
#include <sys/param.h>

#include "memory.h"
#include "table.h"
#include "terminal.h"
#include "text.h"

#define GUTTER		2
/* So that the first column and any other fit side by side. */
#define MAX_CELL_WIDTH	(terminal_width() / 2)
#define MAX_LABEL_WIDTH	(terminal_width() - GUTTER - MAX_CELL_WIDTH)
/* What the first column gets before any other is dropped for it. */
#define LABEL_PART	3
#define MIN_LABEL_WIDTH	8

void table_column(struct table *table, enum alignment alignment, const char *title)
{
	append(table->columns, table->nr_columns)->alignment = alignment;
	table_cell(table, "%s", title);
}

void table_columns(struct table *table, ...)
{
	const char *title;
	va_list titles;

	va_start(titles, table);
	while ((title = va_arg(titles, const char *)))
		table_column(table, table->nr_columns ? ALIGN_RIGHT : ALIGN_LEFT, title);
	va_end(titles);
}

void table_cell(struct table *table, const char *pattern, ...)
{
	struct table_column *column = &table->columns[table->nr_cells % table->nr_columns];
	char *raw = format_arguments(pattern), *cell = for_terminal(raw);

	free(raw);
	if (column == table->columns ? !table->will_be_fitted : !table->cuts_last_column)
		cut_to_width(cell, column == table->columns ? MAX_LABEL_WIDTH : MAX_CELL_WIDTH);

	column->width = MAX(column->width, text_width(cell));
	*append(table->cells, table->nr_cells) = cell;
}

/* Spaces are owed rather than printed, so that no line ends in them. */
static void print_cell(const struct table_column *column, const char *cell, size_t *owed)
{
	size_t padding = column->width - text_width(cell);

	if (column->alignment == ALIGN_RIGHT)
		*owed += padding;
	if (*cell) {
		printf("%*s%s", (int)*owed, "", cell);
		*owed = 0;
	}
	*owed += GUTTER + (column->alignment == ALIGN_LEFT ? padding : 0);
}

static void print_block(const struct table *table, size_t first, size_t end)
{
	for (size_t row = 0; row < table->nr_cells; row += table->nr_columns) {
		size_t owed = 0;

		fputs(style(row ? STYLE_NONE : STYLE_BOLD), stdout);
		print_cell(&table->columns[0], table->cells[row], &owed);
		for (size_t i = first; i < end; i++)
			if (!table->columns[i].is_dropped)
				print_cell(&table->columns[i], table->cells[row + i], &owed);
		puts(style(row ? STYLE_NONE : STYLE_END));
	}
}

static void cut_last_column(struct table *table)
{
	size_t last = table->nr_columns - 1, room = terminal_width();

	for (size_t i = 0; i < last; i++)
		room -= MIN(table->columns[i].width + GUTTER, room - strlen("..."));
	table->columns[last].width = MIN(table->columns[last].width, room);
	for (size_t i = last; i < table->nr_cells; i += table->nr_columns)
		cut_to_width(table->cells[i], room);
}

void table_fit(struct table *table, size_t nr_kept)
{
	size_t room = terminal_width(), label = MIN(table->columns[0].width, room / LABEL_PART);

	for (size_t i = 1; i < table->nr_columns; i++) {
		struct table_column *column = &table->columns[i];
		size_t needed = GUTTER + column->width;

		column->is_dropped = needed + (i < nr_kept ? MIN_LABEL_WIDTH : label) > room;
		room -= column->is_dropped ? 0 : needed;
	}
	table->columns[0].width = MIN(table->columns[0].width, room);
	for (size_t i = 0; i < table->nr_cells; i += table->nr_columns)
		cut_to_width(table->cells[i], room);
}

void table_print(struct table *table)
{
	size_t first = 1, end;

	if (table->cuts_last_column)
		cut_last_column(table);
	do {
		size_t width = table->columns[0].width;

		for (end = first; end < table->nr_columns; end++) {
			width += table->columns[end].is_dropped ? 0 :
				 GUTTER + table->columns[end].width;
			if (width > terminal_width() && end > first)
				break;
		}
		if (end < table->nr_columns && table->columns[end].stays_with_previous)
			end -= end > first + 1;
		if (first > 1)
			putchar('\n');
		print_block(table, first, end);
		first = end;
	} while (first < table->nr_columns);
	table_free(table);
}

void table_free(struct table *table)
{
	for (size_t i = 0; i < table->nr_cells; i++)
		free(table->cells[i]);
	free(table->cells);
	free(table->columns);
}
