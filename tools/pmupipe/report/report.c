// SPDX-License-Identifier: MIT
#include "report.h"

void report_load(struct report *report, struct capture *capture)
{
	struct item item;

	report->capture = capture;
	report->description = &capture->description;
	cpu_totals_init(&report->cpus, report->description);
	while (capture_next(capture, &item))
		cpu_totals_add(&report->cpus, &item);
}

void report_free(struct report *report)
{
	cpu_totals_free(&report->cpus);
}

void report_print_text(const struct report *report)
{
	report_print_summary(report);
	report_print_cpus(report);
	report_print_slices(report);
}
