// SPDX-License-Identifier: MIT
#include "report.h"

void report_load(struct report *report, struct capture *capture)
{
	struct item item;

	*report = (struct report) { capture, &capture->description };
	cpu_totals_init(&report->cpus, report->description);
	thread_totals_init(&report->threads, report->description);
	activity_init(&report->activity, capture);
	while (capture_next(capture, &item)) {
		cpu_totals_add(&report->cpus, &item);
		thread_totals_add(&report->threads, &item);
		activity_add(&report->activity, &item);
	}
	thread_totals_finish(&report->threads, recorded_target(report->description));
	activity_finish(&report->activity);
	span_tree_init(&report->flat_spans, report->description);
	span_tree_flatten(&report->activity.spans, &report->flat_spans);
}

void report_free(struct report *report)
{
	cpu_totals_free(&report->cpus);
	thread_totals_free(&report->threads);
	activity_free(&report->activity);
	span_tree_free(&report->flat_spans);
}

void report_print_text(const struct report *report)
{
	report_print_summary(report);
	report_print_cpus(report);
	report_print_threads(report);
	report_print_slices(report);
	report_print_counters(report);
	report_print_spans(report);
}
