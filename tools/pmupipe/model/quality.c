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
	struct cpu_total sum = cpu_totals_sum(cpus);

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
		struct scaled_count count = cpu_totals_count(cpus, NULL, i);

		nr_scaled += count.scaled;
		nr_partial += !count.scaled && count_coverage(count) < 1;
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
	for (size_t i = 0; i < client->nr_counters; i++)
		if (counter_summary(client->counters[i]).samples)
			return true;
	return client->recorded || client->unfinished || client_drops(client);
}

static void add_emptiness(struct findings *findings, const struct model *model)
{
	const struct thread_totals *threads = &model->threads;

	if (filter_is_set(model->filter))
		return;
	for (size_t i = 0; i < model->reader->nr_clients; i++)
		if (has_client_data(model->reader->clients[i]))
			return;
	if (!model->cpus.end_ns)
		add(findings, "nothing_counted",
		    format("Nothing was counted: there are no samples, spans or counters. %s",
			   "Add spans to the program, or record without --no-pmu."));
	else if (threads->target_cgroup && !threads->target.total->time_ns)
		add(findings, "nothing_counted",
		    format("Nothing was counted of the cgroup %s, which never ran on the sampled CPUs: record it while it works.",
			   threads->target_cgroup));
	else if (threads->target_pids && model->description->has_switches &&
		 !threads->target.total->time_ns)
		add(findings, "nothing_counted",
		    format("Nothing was counted of process %u, which never ran on the sampled CPUs: record it while it works.",
			   target_pid(threads)));
}

/* The innermost says best where the program was. */
static void add_unfinished(struct findings *findings, const struct model *model)
{
	const struct unfinished_span *last = model->unfinished;

	if (!model->nr_unfinished)
		return;
	for (size_t i = 1; i < model->nr_unfinished; i++)
		if (model->unfinished[i].start_ns >= last->start_ns)
			last = &model->unfinished[i];
	add(findings, "unfinished",
	    format("%s span%s began and did not end. The last to begin was %s, at %s, and was open for %s.",
		   as_count(model->nr_unfinished).text, model->nr_unfinished == 1 ? "" : "s",
		   last->node->name, as_moment(model_time_ns(model, last->start_ns)).text,
		   as_duration(last->open_ns).text));
}

static void add_missing_layers(struct findings *findings, const struct reader *reader)
{
	for (size_t i = 0; i < reader->nr_clients; i++) {
		const struct client *client = reader->clients[i];

		if (!client->software || strncasecmp(client->software, "armnn", 5) != 0 ||
		    client->has_timeline)
			continue;
		add(findings, "no_timeline",
		    format("Arm NN in process %u sent no timeline, so it has no layers: set m_TimelineEnabled in the program, or record it with --timeline if it never calls Execute().",
			   client->pid));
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

/* Below this share of the time, the table of functions is still worth its while. */
#define NOTABLE_SHARE	0.05

static void add_frames(struct findings *findings, const struct functions *functions)
{
	const struct function_total *worst = NULL;

	for (size_t i = 0; i < functions->nr; i++)
		if (functions->all[i]->function->lacks_frame &&
		    (!worst || functions->all[i]->total.time_ns > worst->total.time_ns))
			worst = functions->all[i];
	if (worst && function_share(functions, worst->total.time_ns) >= NOTABLE_SHARE)
		add(findings, "frame_pointers",
		    format("%s keeps no frame pointer in %s, so stacks lack callers: build it with -fno-omit-frame-pointer.",
			   worst->function->object, worst->function->name));
}

static void add_unnamed(struct findings *findings, const struct model *model)
{
	const struct functions *functions = &model->functions;

	for (size_t i = 0; i < functions->nr; i++) {
		const struct function_total *total = functions->all[i];
		double share = function_share(functions, total->self.time_ns);

		if (share < NOTABLE_SHARE || total->self.samples < MIN_FUNCTION_INTERVALS)
			continue;
		if (!strcmp(total->function->name, "[hidden]"))
			add(findings, "hidden_functions",
			    format("%.0f%% of the time is in programs that the recorder could not trace: record as root to see their functions.",
				   100 * share));
		else if (!strcmp(total->function->name, "[unknown]"))
			add(findings, "unknown_functions",
			    format("%.0f%% of the time is in code of no known file: %s.",
				   100 * share,
				   model->description->has_end ?
					   "if that is a JIT's, have it write /tmp/perf-PID.map" :
					   "the recorder did not get to write its names"));
	}
}

void findings_add_quality(struct findings *findings, const struct model *model)
{
	if (description_is_truncated(model->description))
		add(findings, "truncated",
		    format("The file is cut or damaged, so totals may be short."));
	add_ticks(findings, &model->cpus);
	add_events(findings, &model->cpus);
	if (model->cpus.lost_switches)
		add(findings, "lost_switches",
		    format("Task switches were lost, and stalls with them: raise --buffer-size."));
	add_losses(findings, losses_of(model->reader));
	if (model->description->has_stacks)
		add_frames(findings, &model->functions);
	add_unnamed(findings, model);
	add_ending(findings, model->description);
	add_unfinished(findings, model);
	add_missing_layers(findings, model->reader);
	add_emptiness(findings, model);
}
