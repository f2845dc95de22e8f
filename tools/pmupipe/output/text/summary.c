// SPDX-License-Identifier: MIT
/* The head of a report: what was recorded, where and when. */
#include "base/clock.h"
#include "model/model.h"
#include "read/ending.h"
#include "util/memory.h"
#include "util/table.h"
#include "util/text.h"

#define LABEL_WIDTH	10

void report_print_line(const char *label, char *text)
{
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

	while ((word = description_next_note(description, "arg", &next)) &&
	       (!line || text_width(line) < TABLE_WIDTH)) {
		const char *quote = !*word || strpbrk(word, " \t\n") ? "'" : "";
		char *longer = format("%s%s%s%s%s", line ?: "", line ? " " : "", quote, word,
				      quote);

		free(line);
		line = longer;
	}
	if (line)
		report_print_line("Command", line);
}

static void print_ending(const struct description *description)
{
	struct ending ending = ending_of(description);
	char *failure = ending_describe_failure(ending);

	if (failure && ending.signal)
		report_print_line("Exit", format("status %d: it %s", ending.exit_status, failure));
	else if (failure)
		report_print_line("Exit", format("status %d: it failed", ending.exit_status));
	free(failure);
}

static void print_date(const struct description *description)
{
	time_t seconds = (time_t)(description->first_clock.realtime_ns / NS_PER_S);
	char date[64];
	struct tm utc;

	if (description->first_clock.raw_ns && gmtime_r(&seconds, &utc) &&
	    strftime(date, sizeof(date), "%F %T UTC", &utc))
		report_print_line("Recorded",
				  format("%s, on Linux %s", date,
					 description_note(description, "kernel") ?: "?"));
}

static void print_sampling(const struct cpu_totals *cpus)
{
	struct short_text length = as_duration(cpus->end_ns - cpus->start_ns);

	if (!cpus->end_ns)
		report_print_line("Sampled", format("no PMU samples"));
	else if (!cpus->max_period_ns)
		report_print_line("Sampled", format("%s", length.text));
	else if (cpus->min_period_ns == cpus->max_period_ns)
		report_print_line("Sampled", format("%s, every %s", length.text,
						    as_duration(cpus->max_period_ns).text));
	else
		report_print_line("Sampled", format("%s, every %s to %s", length.text,
						    as_duration(cpus->min_period_ns).text,
						    as_duration(cpus->max_period_ns).text));
}

static void print_filter(const struct filter *filter)
{
	if (filter->time)
		report_print_line("Only", format("time %s", filter->time));
	if (filter->cpu_list)
		report_print_line("Only", format("CPUs %s; spans are of all", filter->cpu_list));
	if (filter->thread)
		report_print_line("Only", format("threads %s; the CPUs' totals are of all",
						 filter->thread));
	if (filter->span)
		report_print_line("Only", format("spans %s", filter->span));
}

void report_print_summary(const struct report *report)
{
	const struct description *description = report->description;

	print_command(description);
	print_ending(description);
	print_date(description);
	for (size_t i = 0; i < description->nr_cores; i++)
		report_print_line(i ? "" : "Cores", format("%s: %s, MIDR 0x%08x",
							   description->cores[i].cpu_list,
							   description->cores[i].pmu,
							   description->cores[i].midr));
	print_sampling(&report->cpus);
	if (report->trigger.cause)
		report_print_line("Trigger", format("%s", report->findings.all[0].text));
	print_filter(report->filter);
	report_print_clients(report);
	report_print_suspects(report);
	if (capture_truncated(report->capture))
		report_print_line("Warning",
				  format("the file is cut or damaged, so totals may be short"));
}
