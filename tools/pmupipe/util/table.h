/* SPDX-License-Identifier: MIT */
/* Aligned columns. Those that do not fit the terminal follow below, beside the first again. */
#ifndef UTIL_TABLE_H
#define UTIL_TABLE_H

#include <stdbool.h>
#include <stddef.h>

enum alignment { ALIGN_LEFT, ALIGN_RIGHT };

struct table_column {
	enum alignment alignment;
	size_t width;
	bool stays_with_previous;
	bool is_dropped;
};

/* Starts as all zero. Add the columns, then the cells row by row. */
struct table {
	struct table_column *columns;
	size_t nr_columns;
	char **cells;
	size_t nr_cells;
	bool cuts_last_column;	/* rather than move it below */
	bool will_be_fitted;	/* so the first column is not cut yet */
};

void table_column(struct table *table, enum alignment alignment, const char *title);
/* Up to a NULL. A table's first is on the left, and the others on the right. */
__attribute__((sentinel)) void table_columns(struct table *table, ...);
__attribute__((format(printf, 2, 3)))
void table_cell(struct table *table, const char *pattern, ...);
/*
 * For one line a row: drops the columns that do not fit, the last first, and gives what is left to
 * the first. That is cut short for the sake of the first @nr_kept.
 */
void table_fit(struct table *table, size_t nr_kept);
/* Prints to stdout, and frees the contents. */
void table_print(struct table *table);
void table_free(struct table *table);

#endif
