// SPDX-License-Identifier: MIT
#include "codec/events.h"
#include "gate.h"
#include "util/memory.h"
#include "util/parse.h"
#include "vanished.h"

void gate_add_problem(struct gate *gate, const char *cause, char *text)
{
	*append(gate->problems, gate->nr_problems) = (struct problem) { cause, text };
}

void gate_add_limit(struct gate *gate, const char *text)
{
	size_t length = strcspn(text, "=");
	const char *number = text + length + !!text[length];
	char *end;
	double percent = strtod(number, &end);

	if (!length || end == number || end != number + strspn(number, "0123456789.") ||
	    strcmp(end, "%") != 0 || !isfinite(percent) || strcspn(text, ",{") < length)
		errx(EXIT_USAGE,
		     "bad --fail-above '%s': give one event or time, and a percentage, like instructions=2%%",
		     text);
	*append(gate->limits, gate->nr_limits) = (struct limit) {
		checked(strndup(text, length)), percent,
	};
}

/* How well a limit names a measure, from worst to best. */
enum fit { FIT_NONE, FIT_BUT_FOR_MODIFIER, FIT_EXACT };

static enum fit fit_of(const struct comparison *comparison, size_t index, const char *name,
		       const struct pmupipe_event *event)
{
	const struct measure *measure = &comparison->measures[index];
	size_t length = strlen(name);

	if (!strcasecmp(measure->name, name))
		return FIT_EXACT;
	if (index < FIRST_EVENT_MEASURE)
		return FIT_NONE;
	if (event && event->code == measure->code && event->flags == measure->flags)
		return FIT_EXACT;
	if ((event && event->code == measure->code && !event->flags) ||
	    (!strncasecmp(measure->name, name, length) && measure->name[length] == ':'))
		return FIT_BUT_FOR_MODIFIER;
	return FIT_NONE;
}

static void bind_limit(struct gate *gate, struct comparison *comparison, const struct limit *limit)
{
	const struct pmupipe_event *event = NULL;
	struct pmupipe_event_list parsed;
	struct pmupipe_error error;
	enum fit best = FIT_NONE;

	if (!pmupipe_event_list_parse(&parsed, limit->name, &error))
		event = parsed.events;
	for (size_t i = 0; i < comparison->nr_measures; i++)
		best = MAX(best, fit_of(comparison, i, limit->name, event));
	if (!best && !event)
		errx(EXIT_USAGE, "--fail-above takes time, cpu_time or an event: %s", error.text);
	if (!best)
		gate_add_problem(gate, "missing_event",
				 format("No capture has %s: record with -e %s.", limit->name,
					limit->name));

	for (size_t i = 0; best && i < comparison->nr_measures; i++) {
		struct measure *measure = &comparison->measures[i];

		if (fit_of(comparison, i, limit->name, event) == best)
			measure->limit_percent = fmin(measure->limit_percent, limit->percent);
	}
}

void gate_bind(struct gate *gate, struct comparison *comparison)
{
	for (size_t i = 0; i < gate->nr_limits; i++)
		bind_limit(gate, comparison, &gate->limits[i]);
}

/* The subjects in which one measure has one quality. */
struct group {
	size_t nr;
	const struct subject *first;
};

static void refuse_group(struct gate *gate, const char *measure, enum quality quality,
			 struct group group)
{
	static const struct {
		const char *cause, *what, *fix;
	} flaws[] = {
		[QUALITY_ESTIMATED] = { "estimated", "is an estimate",
			"record fewer events; for Arm NN's layers, limit time or add --no-spans" },
		[QUALITY_PARTIAL] = { "partial", "was counted only in part",
			"record again, on cores that have it, with nothing else taking counters" },
		[QUALITY_NOT_COUNTED] = { "not_counted", "was not counted",
			"'pmupipe report' shows what each capture has" },
	};
	char *more = group.nr > 1 ? format(" and %zu more", group.nr - 1) : NULL;
	const char *span = group.first->name;

	gate_add_problem(gate, flaws[quality].cause,
			 format("%s %s in %s%s%s: %s.", measure, flaws[quality].what,
				span ? "the span " : "the totals", span ?: "", more ?: "",
				flaws[quality].fix));
	free(more);
}

static void judge_measure(struct gate *gate, const struct comparison *comparison, size_t index)
{
	const struct measure *measure = &comparison->measures[index];
	struct group groups[QUALITY_NOT_COUNTED + 1] = {};
	bool any_subject = false, any_count = false;

	for (size_t i = 0; i <= comparison->nr_spans; i++) {
		const struct subject *subject = i ? comparison->spans[i - 1] : &comparison->totals;
		struct change change = change_of(comparison, subject, index);
		enum verdict verdict = gate_verdict_of(gate, change);

		if (!verdict)
			continue;
		if (!groups[change.quality].nr++)
			groups[change.quality].first = subject;
		any_subject = true;
		any_count |= change.quality != QUALITY_EXACT || change.values[SIDE_A].mean ||
			     change.values[SIDE_B].mean;
		gate->nr_compared += verdict != VERDICT_REFUSED;
		gate->nr_regressions += verdict == VERDICT_REGRESSION;
	}

	if (measure->absent_from) {
		gate_add_problem(gate, "missing_event",
				 format("%s lacks %s: record both sides with the same -e.",
					measure->absent_from, measure->name));
		return;
	}
	for (int quality = QUALITY_ESTIMATED; quality <= QUALITY_NOT_COUNTED; quality++)
		if (groups[quality].nr)
			refuse_group(gate, measure->name, quality, groups[quality]);
	if (!any_subject && vanished_have_heirs(comparison, index))
		gate->nr_compared++;
	else if (!any_subject)
		gate_add_problem(gate, "nothing_compared",
				 format("No total and no span has %s on both sides: record the same program in the same way.",
					measure->name));
	else if (!any_count)
		gate_add_problem(gate, "nothing_compared",
				 format("%s stayed at 0 on both sides: these cores may lack it, so limit another event.",
					measure->name));
}

static void check_pattern(struct gate *gate, const struct comparison *comparison,
			  const char *pattern)
{
	for (size_t i = 0; i < comparison->nr_spans; i++)
		if (subject_is_on_both_sides(comparison->spans[i]) &&
		    name_matches(pattern, comparison->spans[i]->name))
			return;
	gate_add_problem(gate, "missing_span",
			 format("No span named '%s' ran on both sides: leave out --span to see which did.",
				pattern));
}

/* Only what would otherwise pass: a crash or a regression is the better explanation. */
static void check_vanished(struct gate *gate, const struct comparison *comparison)
{
	for (size_t i = 0; i < comparison->nr_measures; i++) {
		char *text = NULL;

		if (!gate->nr_problems && !gate->nr_regressions && i != MEASURE_CPU_TIME &&
		    !isnan(comparison->measures[i].limit_percent))
			text = vanished_check(comparison, i);
		if (text)
			gate_add_problem(gate, "vanished_span",
					 format("%s Keep the span in B, or give A the same spans and record it again.",
						text));
		free(text);
	}
}

void gate_judge(struct gate *gate, const struct comparison *comparison)
{
	size_t nr_earlier = gate->nr_problems;

	gate_check_inputs(gate, comparison);
	gate->distrusts_all = gate->nr_problems > nr_earlier;
	for (size_t i = 0; i < comparison->nr_patterns; i++)
		check_pattern(gate, comparison, comparison->patterns[i]);
	for (size_t i = 0; i < comparison->nr_measures; i++)
		if (!isnan(comparison->measures[i].limit_percent))
			judge_measure(gate, comparison, i);
	check_vanished(gate, comparison);

	if (gate->nr_limits && gate->nr_problems)
		gate->verdict = VERDICT_REFUSED;
	else if (gate->nr_limits)
		gate->verdict = gate->nr_regressions ? VERDICT_REGRESSION : VERDICT_PASS;
}

void gate_free(struct gate *gate)
{
	for (size_t i = 0; i < gate->nr_limits; i++)
		free(gate->limits[i].name);
	for (size_t i = 0; i < gate->nr_problems; i++)
		free(gate->problems[i].text);
	free(gate->limits);
	free(gate->problems);
}
