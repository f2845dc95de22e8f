// SPDX-License-Identifier: MIT
/* What the capture lacks, and how to get it next time. */
#include "findings.h"
#include "model.h"
#include "read/ending.h"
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

static void add_ending(struct findings *findings, const struct description *description)
{
	char *failure = ending_describe_failure(ending_of(description));
	char *left = ending_describe_left_running(description);

	if (failure)
		add(findings, "exit_status",
		    format("The command %s, so it may not have done all its work.", failure));
	if (left)
		add(findings, "left_running",
		    format("The command left %s running, which was counted no further: keep it in the foreground, or record it with -p.",
			   left));
	free(failure);
	free(left);
}

static bool has_client_data(const struct client *client)
{
	for (size_t i = 0; i < client->counters.nr; i++)
		if (counter_summary(client->counters.all[i]).samples)
			return true;
	return client->recorded || client->unfinished || client_drops(client);
}

static void add_emptiness(struct findings *findings, const struct report *report)
{
	const struct thread_totals *threads = &report->threads;

	if (filter_is_set(report->filter))
		return;
	for (size_t i = 0; i < report->activity.nr_clients; i++)
		if (has_client_data(report->activity.clients[i]))
			return;
	if (!report->cpus.end_ns)
		add(findings, "nothing_counted",
		    format("Nothing was counted: there are no samples, spans or counters. %s",
			   "Add spans to the program, or record without --no-pmu."));
	else if (threads->target_pid && threads->runs.has_switches &&
		 !threads->target.total->time_ns)
		add(findings, "nothing_counted",
		    format("Nothing was counted of process %u, which never ran on the sampled CPUs: record it while it works.",
			   threads->target_pid));
}

/* The innermost says best where the program was. */
static void add_unfinished(struct findings *findings, const struct report *report)
{
	const struct activity *activity = &report->activity;
	const struct unfinished_span *last = activity->unfinished;

	if (!activity->nr_unfinished)
		return;
	for (size_t i = 1; i < activity->nr_unfinished; i++)
		if (activity->unfinished[i].start_ns >= last->start_ns)
			last = &activity->unfinished[i];
	add(findings, "unfinished",
	    format("%s span%s began and did not end. The last to begin was %s, at %s, and was open for %s.",
		   as_count(activity->nr_unfinished).text, activity->nr_unfinished == 1 ? "" : "s",
		   last->node->name, as_moment(report_time_ns(report, last->start_ns)).text,
		   as_duration(last->open_ns).text));
}

static void add_missing_layers(struct findings *findings, const struct activity *activity)
{
	for (size_t i = 0; i < activity->nr_clients; i++) {
		const struct client *client = activity->clients[i];

		if (!client->software || strncasecmp(client->software, "armnn", 5) != 0 ||
		    client->has_timeline)
			continue;
		add(findings, "no_timeline",
		    format("Arm NN in process %u sent no timeline, so it has no layers: set m_TimelineEnabled in the program, or record it with --timeline if it never calls Execute().",
			   client->peer.pid));
		return;
	}
}

static void add_losses(struct findings *findings, struct losses losses)
{
	static const char *const causes[NR_LOSS_KINDS] = {
		"dropped", "missing_bytes", "malformed", "overflow",
	};

	for (int kind = 0; kind < NR_LOSS_KINDS; kind++) {
		char *text = losses_describe(&losses, kind);

		if (text)
			add(findings, causes[kind], text);
	}
}

void findings_add_quality(struct findings *findings, const struct report *report)
{
	if (capture_truncated(report->capture))
		add(findings, "truncated", format("A part of the file is missing."));
	add_ticks(findings, &report->cpus);
	add_events(findings, &report->cpus);
	if (report->threads.runs.lost_records)
		add(findings, "lost_switches",
		    format("Task switches were lost, and stalls with them: raise --buffer-size."));
	add_losses(findings, activity_losses(&report->activity));
	add_ending(findings, report->description);
	add_unfinished(findings, report);
	add_missing_layers(findings, &report->activity);
	add_emptiness(findings, report);
}
