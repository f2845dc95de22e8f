/* SPDX-License-Identifier: MIT */
/* How a table shows that a count is only a part, or an estimate. */
#ifndef OUTPUT_TEXT_MARKS_H
#define OUTPUT_TEXT_MARKS_H

#include "model/rows.h"
#include "util/table.h"
#include "util/text.h"

/* Those that a table has used, and must explain. Starts as all zero. */
struct marks {
	bool partial;
	bool scaled;
	bool partly_scaled;
	bool divided;
};

/* Like "(33%)", or empty for a count that is whole. */
struct short_text mark_coverage(struct marks *marks, struct scaled_count count);
void table_count(struct table *table, struct marks *marks, struct scaled_count count);
void table_ipc(struct table *table, struct metric_value ipc);
void table_percentile(struct table *table, const struct histogram *times, unsigned int percent);
/* The sampled events and their IPC. The second takes over @row. */
void table_event_columns(struct table *table, const struct description *description);
void table_row(struct table *table, struct marks *marks, const struct description *description,
	       struct row row);
/* @whole is what the shares are of, such as "the CPU time". */
void marks_explain(const struct marks *marks, const char *whole);

#endif
