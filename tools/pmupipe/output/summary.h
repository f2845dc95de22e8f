/* SPDX-License-Identifier: MIT */
/* The forms in which "stat" prints. */
#ifndef OUTPUT_SUMMARY_H
#define OUTPUT_SUMMARY_H

#include "model/summary.h"

/* An interval that is not the whole run. */
struct interval {
	bool is_set;
	uint64_t end_ns;	/* since the start */
};

void summary_print_table(const struct summary *summary);
/* A line for each event, as perf has them. With @separator, in the fields of "perf stat -x". */
void summary_print_lines(const struct summary *summary, struct interval interval,
			 const char *separator);
/* One object on one line. @parts, which may be none, are its CPUs or threads. */
void summary_print_json(const struct summary *whole, const struct summary *parts, size_t nr_parts,
			struct interval interval, int exit_status);

#endif
