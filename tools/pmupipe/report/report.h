/* SPDX-License-Identifier: MIT */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "analysis/activity.h"
#include "analysis/cpu_totals.h"
#include "analysis/thread_totals.h"

/* All that one pass over a capture yields. */
struct report {
	struct capture *capture;
	const struct description *description;
	struct cpu_totals cpus;
	struct thread_totals threads;
	struct activity activity;
	struct span_tree flat_spans;
	bool flat;	/* the text shows those */
};

void report_load(struct report *report, struct capture *capture);
void report_free(struct report *report);

void report_print_json(const struct report *report);
void report_print_text(const struct report *report);

/* The parts of the text. */
void report_print_summary(const struct report *report);
void report_print_suspects(const struct report *report);
void report_print_clients(const struct report *report);
void report_print_spans(const struct report *report);
void report_print_counters(const struct report *report);
void report_print_cpus(const struct report *report);
void report_print_threads(const struct report *report);
void report_print_slices(const struct report *report);

/* A line of the summary. Takes over @text, and cuts it to fit. */
void report_print_line(const char *label, char *text);
/* NULL if it is not known. */
const char *report_clock_name(const struct report *report, const struct client *client);

#endif
