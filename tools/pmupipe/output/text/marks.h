/* SPDX-License-Identifier: MIT */
/* How a table shows that a count is only a part, or an estimate. */
#ifndef OUTPUT_TEXT_MARKS_H
#define OUTPUT_TEXT_MARKS_H

#include "model/scaled_count.h"
#include "util/table.h"
#include "util/text.h"

/* Those that a table has used, and must explain. Starts as all zero. */
struct marks {
	bool partial;
	bool scaled;
	bool partly_scaled;
};

/* Like "(33%)", or empty for a count that is whole. */
struct short_text mark_coverage(struct marks *marks, struct figure figure);
void table_figure(struct table *table, struct marks *marks, struct figure figure);
void table_ratio(struct table *table, struct figure above, struct figure below);
/* @whole is what the shares are of, such as "the CPU time". */
void marks_explain(const struct marks *marks, const char *whole);

#endif
