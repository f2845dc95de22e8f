// SPDX-License-Identifier: MIT
/* What the capture lacks, and how to get it next time. */
#include "findings.h"
#include "report.h"
#include "util/memory.h"

static void add(struct findings *findings, const char *cause, char *text)
{
	*append(findings->all, findings->nr) = (struct finding) { FINDING_QUALITY, cause, text };
}

static void add_ticks(struct findings *findings, const struct cpu_totals *cpus)
{
	struct cpu_total sum = {};

	cpu_totals_sum(cpus, &sum);
	if (sum.lost)
		add(findings, "lost", format("%s samples found the ring full: raise --buffer-size.",
					     as_count(sum.lost).text));
	if (sum.missed > sum.throttled)
		add(findings, "missed",
		    format("%s of %s ticks were missed: the timer was late, or the CPU offline.",
			   as_count(sum.missed - sum.throttled).text,
			   as_count(sum.samples + sum.lost + sum.missed).text));
	if (sum.throttled)
		add(findings, "throttled",
		    format("%s ticks were skipped so as not to starve a CPU: use a longer period.",
			   as_count(sum.throttled).text));
}

static void add_events(struct findings *findings, const struct cpu_totals *cpus)
{
	size_t nr_scaled = 0, nr_partial = 0;

	for (size_t i = 0; cpus->end_ns && i < cpus->description->nr_events; i++) {
		struct figure figure = cpu_totals_figure(cpus, NULL, i);

		nr_scaled += figure.scaled;
		nr_partial += !figure.scaled && figure_coverage(figure) < 1;
	}
	if (nr_scaled)
		add(findings, "estimated",
		    format("%zu of the events took turns, and are estimates: record fewer for exact counts.",
			   nr_scaled));
	if (nr_partial)
		add(findings, "partial",
		    format("%zu of the events went uncounted on some CPU or for some time: a core lacks them, or a counter was taken.",
			   nr_partial));
}

void findings_add_quality(struct findings *findings, const struct report *report)
{
	uint64_t drops = 0;

	if (capture_truncated(report->capture))
		add(findings, "truncated", format("A part of the file is missing."));
	add_ticks(findings, &report->cpus);
	add_events(findings, &report->cpus);
	if (report->threads.runs.lost_records)
		add(findings, "lost_switches",
		    format("Task switches were lost, and stalls with them: raise --buffer-size."));
	for (size_t i = 0; i < report->activity.nr_clients; i++)
		drops += client_drops(report->activity.clients[i]);
	if (drops)
		add(findings, "dropped",
		    format("Programs could not deliver %s packets or spans.",
			   as_count(drops).text));
}
