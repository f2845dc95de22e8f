// SPDX-License-Identifier: MIT
/* What a report begins with: the answer, what went wrong, and what to do next. */
#include "base/clock.h"
#include "model/answer.h"
#include "report.h"
#include "util/terminal.h"

#define MAX_EVENTS		3
/* Lines. Together they leave room for tables, however narrow the terminal. */
#define SENTENCE_LINES		3
#define FINDING_LINES		4
#define WARNING_LINES		14

struct head {
	const struct output *output;
	size_t nr_lines;
	bool is_whole;		/* nothing is cut, or left out */
	char **warnings;
	size_t nr_warnings;
};

static void say(struct head *head, const char *label, enum style look, size_t most,
		const char *text)
{
	char *styled = format("%s%-*s%s", style(look), LABEL_WIDTH, label,
			      style(look ? STYLE_END : STYLE_NONE));

	if (text)
		head->nr_lines +=
			print_within(styled, LABEL_WIDTH, head->is_whole ? SIZE_MAX : most, text);
	free(styled);
}

static void say_filter(struct head *head, const struct filter *filter)
{
	char *text = NULL;

	if (filter->time)
		extend_text(&text, "; time %s", filter->time);
	if (filter->cpu_list)
		extend_text(&text, "; CPUs %s, though spans are of all", filter->cpu_list);
	if (filter->thread)
		extend_text(&text, "; threads %s, though the CPUs' totals are of all",
			    filter->thread);
	if (filter->span)
		extend_text(&text, "; spans %s", filter->span);
	if (filter->skip)
		extend_text(&text, "; spans after %u run%s of warm-up, though the rest is of all",
			    filter->skip, filter->skip == 1 ? "" : "s");
	if (filter->function)
		extend_text(&text, "; functions %s, and what they call", filter->function);
	say(head, "Only", STYLE_BOLD, SENTENCE_LINES, text ? text + strlen("; ") : NULL);
	free(text);
}

static void say_events(struct head *head, const struct model *model)
{
	static const char *const labels[] = { "Stall", "Outlier", NULL, "Trigger" };
	const struct findings *findings = &model->findings;
	size_t nr = 0;
	char *more;

	for (; nr < findings->nr && findings->all[nr].kind != FINDING_QUALITY; nr++)
		if (nr < MAX_EVENTS || head->is_whole)
			say(head, labels[findings->all[nr].kind], STYLE_ALERT, FINDING_LINES,
			    findings->all[nr].text);
	more = format("%zu more: --sections findings shows them.", nr - MAX_EVENTS);
	if (nr > MAX_EVENTS && !head->is_whole)
		say(head, "", STYLE_NONE, 1, more);
	else if (!nr)
		say(head, "Findings", STYLE_BOLD, SENTENCE_LINES, model->description->has_switches ?
		    "No stalls or outliers." :
		    "No outliers. Finding stalls takes a capture with task switches.");
	free(more);
}

static void gather_warnings(struct head *head, const struct model *model)
{
	const struct description *description = model->description;
	size_t next = 0, nr_unaligned = 0;
	const char *note;

	for (size_t i = 0; i < model->findings.nr; i++)
		if (model->findings.all[i].kind == FINDING_QUALITY)
			*append(head->warnings, head->nr_warnings) =
				format("%s", model->findings.all[i].text);
	while ((note = description_next_note(description, OPERATOR_PROBLEM_NOTE, &next)))
		*append(head->warnings, head->nr_warnings) = format("%s", note);
	for (size_t i = 0; i < model->reader->nr_clients; i++)
		nr_unaligned += !strcmp(model->reader->clients[i]->clock ?: "", "other");
	if (nr_unaligned)
		*append(head->warnings, head->nr_warnings) =
			format("A client's clock is unknown, and was aligned by arrival.");
	for (size_t i = 0; i < description->nr_events; i++)
		for (size_t type = 0; type < description->nr_cores; type++)
			if (description_is_suspect(description, i, type))
				*append(head->warnings, head->nr_warnings) =
					format("%s stayed at 0: %s may lack it, so it has no figure.",
					       description->events[i].name,
					       description->cores[type].pmu);
}

/* If there are many, each is cut short rather than left out. */
static void say_warnings(struct head *head)
{
	size_t nr = head->nr_warnings, most = head->is_whole ? nr : WARNING_LINES;
	char *more = format("%zu more: --sections findings shows them.", nr - most);

	for (size_t i = 0; i < nr; i++) {
		if (i < most)
			say(head, "Warning", STYLE_ALERT, WARNING_LINES / MIN(nr, WARNING_LINES),
			    head->warnings[i]);
		free(head->warnings[i]);
	}
	if (nr > most)
		say(head, "Warning", STYLE_ALERT, 1, more);
	free(head->warnings);
	free(more);
}

size_t print_head(const struct output *output, bool is_whole)
{
	const struct model *model = output->model;
	struct head head = { output, .is_whole = is_whole };
	struct answer answer;
	char *command;

	answer_make(&answer, model, output->path, terminal_width() - LABEL_WIDTH);
	say(&head, "Ran", STYLE_BOLD, SENTENCE_LINES, answer.ran);
	say_filter(&head, model->filter);
	say(&head, "Time", STYLE_BOLD, SENTENCE_LINES, answer.time_in_spans);
	say(&head, answer.time_in_spans ? "" : "Time", STYLE_BOLD, SENTENCE_LINES,
	    answer.time_in_code);
	say(&head, "Bound", STYLE_BOLD, FINDING_LINES, answer.bound);
	say_events(&head, model);
	gather_warnings(&head, model);
	say_warnings(&head);
	say(&head, "Next", STYLE_BOLD, SENTENCE_LINES - 1, answer.next_reason);
	/* Whole and on one line, so that it can be copied. */
	command = for_terminal(answer.next_command);
	printf("%*s%s\n", LABEL_WIDTH, "", command);
	free(command);
	answer_free(&answer);
	return head.nr_lines + 1;
}

char *describe_recording(const struct model *model)
{
	const struct description *description = model->description;
	time_t seconds = (time_t)(description->start_realtime_ns / NS_PER_S);
	const struct cpu_totals *cpus = &model->cpus;
	char *text = NULL, date[64];
	struct tm utc;

	if (cpus->end_ns)
		extend_text(&text, "%s samples from %s",
			    as_count(cpu_totals_sum(cpus).samples).text,
			    description->is_from_perf ? "perf events" : "the module");
	else
		extend_text(&text, "no PMU samples");
	if (cpus->max_period_ns)
		extend_text(&text, ", every %s", as_duration(cpus->min_period_ns).text);
	if (cpus->min_period_ns != cpus->max_period_ns)
		extend_text(&text, " to %s", as_duration(cpus->max_period_ns).text);
	if (description->is_user_only)
		extend_text(&text, ", with counts of user space only");
	if (description->start_ns && gmtime_r(&seconds, &utc) &&
	    strftime(date, sizeof(date), "%F %T UTC", &utc))
		extend_text(&text, "; %s, on Linux %s", date,
			    description_note(description, "kernel") ?: "?");
	return text;
}
