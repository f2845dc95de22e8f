/* SPDX-License-Identifier: MIT */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include "cpu_totals.h"
#include "findings.h"
#include "model/metrics/metrics.h"
#include "rates.h"
#include "read/trigger.h"
#include "spans.h"
#include "thread_totals.h"

/* All that one pass over a capture yields. */
struct report {
	struct capture *capture;
	const struct description *description;
	const struct filter *filter;
	uint64_t origin_ns;	/* raw: the moment that users know as 0 */
	size_t core_type;	/* of all its CPUs, or ANY_CORE_TYPE */
	struct metrics metrics;
	struct cpu_totals cpus;
	struct profile profile;
	struct thread_totals threads;
	struct activity activity;
	struct span_tree flat_spans;
	struct stalls stalls;
	struct trigger trigger;			/* all zero unless a flight recorder wrote it */
	const struct thread *triggering;	/* or NULL */
	struct findings findings;
	bool flat;	/* the text shows the flat spans */
	bool all;	/* and leaves nothing out */
};

/* @filter has been prepared, and outlives the report. */
void report_load(struct report *report, struct capture *capture, const struct filter *filter,
		 const struct metric_options *metrics);
void report_free(struct report *report);

void report_print_json(const struct report *report);
/* Drops the spans that it does not show. */
void report_print_text(struct report *report);

/* The parts of the text. */
void report_print_summary(const struct report *report);
void report_print_suspects(const struct report *report);
void report_print_clients(const struct report *report);
void report_print_spans(const struct report *report);
void report_print_unfinished(const struct report *report);
void report_print_counters(const struct report *report);
void report_print_cpus(const struct report *report);
void report_print_threads(const struct report *report);
void report_print_plots(const struct report *report);
void report_print_metrics(const struct report *report);
void report_print_findings(const struct report *report);

/* A line of the summary. Takes over @text, and cuts it to fit. */
void report_print_line(const char *label, char *text);
static inline const struct span_tree *report_shown_spans(const struct report *report)
{
	return report->flat ? &report->flat_spans : &report->activity.spans;
}

/* Since the moment that users know as 0. */
static inline uint64_t report_time_ns(const struct report *report, uint64_t raw_ns)
{
	return raw_ns - MIN(raw_ns, report->origin_ns);
}

/* NULL if it is not known. */
const char *report_clock_name(const struct report *report, const struct client *client);

#endif
