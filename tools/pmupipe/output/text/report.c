// SPDX-License-Identifier: MIT
/* The report for people, and its head: what was recorded, where and when. */
#include "base/clock.h"
#include "read/ending.h"
#include "report.h"

void print_line(const char *label, const char *pattern, ...)
{
	char *text = format_arguments(pattern);
	char *safe = cut_to_width(for_terminal(text), TABLE_WIDTH - LABEL_WIDTH);

	printf("%-*s%s\n", LABEL_WIDTH, label, safe);
	free(safe);
	free(text);
}

static void print_command(const struct description *description)
{
	const char *word;
	char *line = NULL;
	size_t next = 0;

	while ((word = description_next_note(description, ARGUMENT_NOTE, &next)) &&
	       (!line || text_width(line) < TABLE_WIDTH)) {
		const char *quote = !*word || strpbrk(word, " \t\n") ? "'" : "";

		extend_text(&line, "%s%s%s%s", line ? " " : "", quote, word, quote);
	}
	if (line)
		print_line("Command", "%s", line);
	free(line);
}

static void print_ending(const struct description *description)
{
	struct ending ending = ending_of(description);
	char *failure = ending_describe_failure(ending);

	if (failure && ending.signal)
		print_line("Exit", "status %d: it %s", ending.exit_status, failure);
	else if (failure)
		print_line("Exit", "status %d: it failed", ending.exit_status);
	free(failure);
}

static void print_date(const struct description *description)
{
	time_t seconds = (time_t)(description->start_realtime_ns / NS_PER_S);
	char date[64];
	struct tm utc;

	if (description->start_ns && gmtime_r(&seconds, &utc) &&
	    strftime(date, sizeof(date), "%F %T UTC", &utc))
		print_line("Recorded", "%s, on Linux %s", date,
			   description_note(description, "kernel") ?: "?");
}

static void print_sampling(const struct cpu_totals *cpus)
{
	struct short_text length = as_duration(cpus->end_ns - cpus->start_ns);

	if (!cpus->end_ns)
		print_line("Sampled", "no PMU samples");
	else if (!cpus->max_period_ns)
		print_line("Sampled", "%s", length.text);
	else if (cpus->min_period_ns == cpus->max_period_ns)
		print_line("Sampled", "%s, every %s", length.text,
			   as_duration(cpus->max_period_ns).text);
	else
		print_line("Sampled", "%s, every %s to %s", length.text,
			   as_duration(cpus->min_period_ns).text,
			   as_duration(cpus->max_period_ns).text);
}

static void print_filter(const struct filter *filter)
{
	if (filter->time)
		print_line("Only", "time %s", filter->time);
	if (filter->cpu_list)
		print_line("Only", "CPUs %s; spans are of all", filter->cpu_list);
	if (filter->thread)
		print_line("Only", "threads %s; the CPUs' totals are of all",
			   filter->thread);
	if (filter->span)
		print_line("Only", "spans %s", filter->span);
	if (filter->skip)
		print_line("Only", "spans after %u run%s of warm-up; the rest is of all",
			   filter->skip, filter->skip == 1 ? "" : "s");
	if (filter->function)
		print_line("Only", "functions %s, and what they call", filter->function);
}

static void print_suspects(const struct description *description)
{
	for (size_t i = 0; i < description->nr_events; i++)
		for (size_t type = 0; type < description->nr_cores; type++)
			if (description_is_suspect(description, i, type))
				print_line("Warning",
					   "%s stayed at 0: %s may lack it, so it has no figure",
					   description->events[i].name,
					   description->cores[type].pmu);
}

static void print_summary(const struct output *output)
{
	const struct model *model = output->model;
	const struct description *description = model->description;

	print_command(description);
	print_ending(description);
	print_date(description);
	for (size_t i = 0; i < description->nr_cores; i++)
		print_line(i ? "" : "Cores", description->cores[i].midr ? "%s: %s, MIDR 0x%08x" : "%s: %s",
			   description->cores[i].cpu_list, description->cores[i].pmu,
			   description->cores[i].midr);
	if (description->is_from_perf)
		print_line("Source", "perf events, of %s%s",
			   description->is_of_program ? "the program alone" : "whole CPUs",
			   description->is_user_only ? "; counts are of user space only" : "");
	print_sampling(&model->cpus);
	if (model->trigger.cause)
		print_line("Trigger", "%s", model->findings.all[0].text);
	print_filter(model->filter);
	print_clients(output);
	print_suspects(description);
	if (description_is_truncated(model->description))
		print_line("Warning", "the file is cut or damaged, so totals may be short");
}

void report_print_text(const struct output *output)
{
	static const struct {
		void (*print)(const struct output *output);
		bool is_in_brief;
	} sections[] = {
		{ print_summary, true }, { print_operators, true }, { print_plots }, { print_cpus },
		{ print_threads }, { print_states }, { print_cgroups }, { print_functions },
		{ print_counters, true }, { print_spans, true }, { print_values, true },
		{ print_unfinished, true }, { print_metrics }, { print_findings, true },
	};

	for (size_t i = 0; i < ARRAY_SIZE(sections); i++)
		if (sections[i].is_in_brief || !is_brief(output))
			sections[i].print(output);
	if (is_brief(output) && output->model->cpus.end_ns)
		puts("\n--all adds the CPUs, the threads, the functions and each node.");
}
