/* SPDX-License-Identifier: MIT */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "analysis/cpu_totals.h"

/* All that one pass over a capture yields. */
struct report {
	struct capture *capture;
	const struct description *description;
	struct cpu_totals cpus;
};

void report_load(struct report *report, struct capture *capture);
void report_free(struct report *report);

void report_print_json(const struct report *report);
void report_print_text(const struct report *report);

/* The parts of the text. */
void report_print_summary(const struct report *report);
void report_print_cpus(const struct report *report);
void report_print_slices(const struct report *report);

#endif
