// SPDX-License-Identifier: MIT
#include <math.h>

#include "marks.h"

/* The changes between turns take about half a percent, which deserves no mark of its own. */
#define NEARLY_ALL	0.98

struct short_text mark_coverage(struct marks *marks, struct figure figure)
{
	double counted = floor(100 * figure_coverage(figure));
	struct short_text mark = {};

	if (figure.scaled && figure_scaled_coverage(figure) < NEARLY_ALL) {
		snprintf(mark.text, sizeof(mark.text), "(%.0f%% of %.0f%%)", counted,
			 floor(100 * figure_scaled_coverage(figure)));
		marks->partly_scaled = true;
	} else if (figure_coverage(figure) < 1) {
		snprintf(mark.text, sizeof(mark.text), "(%.0f%%)", counted);
		*(figure.scaled ? &marks->scaled : &marks->partial) = true;
	}
	return mark;
}

void table_figure(struct table *table, struct marks *marks, struct figure figure)
{
	struct short_text mark;

	if (!figure.counted) {
		table_cell(table, "not counted");
		return;
	}
	mark = mark_coverage(marks, figure);
	table_cell(table, "%s%s%s%s", mark.text, *mark.text ? " " : "", figure.scaled ? "~" : "",
		   as_count(figure.total).text);
}

void table_ratio(struct table *table, struct figure above, struct figure below)
{
	double ratio = figure_ratio(above, below);

	if (isnan(ratio))
		table_cell(table, "-");
	else
		table_cell(table, "%s%.2f", above.scaled ? "~" : "", ratio);
}

void marks_explain(const struct marks *marks, const char *whole)
{
	if (marks->partial)
		printf("(N%%): counted for only that share of %s, and not scaled up.\n", whole);
	if (marks->scaled)
		printf("(N%%) ~: an estimate, from turns that cover that share of %s.\n", whole);
	if (marks->partly_scaled)
		printf("(N%% of M%%) ~: an estimate for only M%% of %s, from turns in N%%.\n",
		       whole);
}
