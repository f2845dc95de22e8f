// SPDX-License-Identifier: MIT
#include <math.h>
#include <regex.h>

#include "conditions.h"
#include "util/event_list.h"
#include "util/memory.h"
#include "util/parse.h"
#include "util/text.h"

#define BLANKS		"[[:space:]]*"
#define EVENT		"([^<>/,{}=[:space:]]+)"
#define LIMIT		"([^<>[:space:]]+( ?[a-zµ]*s)?)"
#define TICKS		"([[:space:]]+for[[:space:]]+([0-9]+))?"
#define MAX_PARTS	9

/* Fills in the parenthesised parts, from 1. One that took no part is NULL. */
static bool split(const char *text, const char *pattern, char *parts[MAX_PARTS])
{
	char *anchored = format("^" BLANKS "%s" BLANKS "$", pattern);
	regmatch_t places[MAX_PARTS];
	regex_t expression;
	bool matches;

	if (regcomp(&expression, anchored, REG_EXTENDED))
		checked(NULL);
	matches = !regexec(&expression, text, MAX_PARTS, places, 0);
	for (int i = 1; matches && i < MAX_PARTS; i++)
		if (places[i].rm_so >= 0)
			parts[i] = format("%.*s", places[i].rm_eo - places[i].rm_so,
					  text + places[i].rm_so);
	regfree(&expression);
	free(anchored);
	return matches;
}

static struct tick_condition *add_for_ticks(struct conditions *conditions, const char *text,
					    const char *ticks)
{
	if (conditions->nr_ticks == PMUPIPE_MAX_TRIGGERS)
		errx(EXIT_USAGE, "too many triggers on ticks: give at most %d",
		     PMUPIPE_MAX_TRIGGERS);
	conditions->ticks[conditions->nr_ticks] = (struct tick_condition) {
		.text = text,
		.trigger.size = sizeof(struct pmupipe_ioc_trigger),
		.trigger.ticks = ticks ? parse_whole("number of ticks", ticks, 1) : 1,
	};
	return &conditions->ticks[conditions->nr_ticks++];
}

static uint64_t parse_threshold(const char *text)
{
	char *end;
	double shifted = round(ldexp(strtod(text, &end), PMUPIPE_THRESHOLD_SHIFT));

	if (*end || !(shifted >= 0 && shifted < 0x1p64))
		errx(EXIT_USAGE, "bad threshold '%s' in --trigger: give a number from 0 to 4e9",
		     text);
	return (uint64_t)shifted;
}

void conditions_add(struct conditions *conditions, const char *text)
{
	char *parts[MAX_PARTS] = {};
	struct tick_condition *tick;

	if (split(text, "span([[:space:]]+(.*[^[:space:]]))?" BLANKS ">" BLANKS LIMIT, parts)) {
		*append(conditions->spans, conditions->nr_spans) = (struct span_condition) {
			format("%s", parts[2] ?: "*"), parse_duration_ns("limit", parts[3]),
		};
	} else if (split(text, "late" BLANKS ">" BLANKS LIMIT TICKS, parts)) {
		tick = add_for_ticks(conditions, text, parts[4]);
		tick->trigger.kind = PMUPIPE_TRIGGER_LATE;
		tick->trigger.threshold = parse_duration_ns("limit", parts[1]);
	} else if (split(text, EVENT BLANKS "(/" BLANKS EVENT BLANKS ")?([<>])" BLANKS LIMIT TICKS,
			 parts) && strcmp(parts[1], "late") != 0 && strcmp(parts[1], "span") != 0) {
		tick = add_for_ticks(conditions, text, parts[8]);
		tick->events[0] = format("%s", parts[1]);
		tick->events[1] = parts[3] ? format("%s", parts[3]) : NULL;
		tick->trigger.kind = *parts[4] == '<' ? PMUPIPE_TRIGGER_BELOW :
							PMUPIPE_TRIGGER_ABOVE;
		tick->trigger.threshold = parse_threshold(parts[5]);
	} else {
		errx(EXIT_USAGE,
		     "bad --trigger '%s': write one like 'instructions/cycles < 0.3 for 5', 'late > 200us' or 'span NAME > 5ms'",
		     text);
	}
	for (int i = 0; i < MAX_PARTS; i++)
		free(parts[i]);
}

void conditions_extend_events(const struct conditions *conditions, char **events)
{
	for (unsigned int i = 0; i < conditions->nr_ticks; i++) {
		char *const *names = conditions->ticks[i].events;

		if (names[1] && strcmp(names[0], names[1]) != 0 &&
		    !event_list_has(*events, names[0]) && !event_list_has(*events, names[1])) {
			char *group = format("{%s,%s}", names[0], names[1]);

			extend_list(events, group);
			free(group);
		}
		for (int j = 0; j < 2 && names[j]; j++)
			if (!event_list_has(*events, names[j]))
				extend_list(events, names[j]);
	}
}

uint64_t conditions_span_limit_ns(const struct conditions *conditions, const char *name)
{
	uint64_t limit_ns = UINT64_MAX;

	for (size_t i = 0; i < conditions->nr_spans; i++) {
		const struct span_condition *span = &conditions->spans[i];

		if (name_matches(span->pattern, name))
			limit_ns = MIN(limit_ns, span->limit_ns);
	}
	return limit_ns;
}

struct trigger conditions_explain(const struct conditions *conditions,
				  const struct pmupipe_ioc_alarm *alarm, uint64_t period_ns)
{
	const struct tick_condition *tick = &conditions->ticks[alarm->out_trigger];
	bool is_late = tick->trigger.kind == PMUPIPE_TRIGGER_LATE;
	uint64_t length_ns = is_late ? alarm->out_numerator : tick->trigger.ticks * period_ns;
	char *written = valid_utf8(tick->text), *text;

	if (is_late)
		text = format("'%s' was met, with %s", written, as_duration(length_ns).text);
	else
		text = format("'%s' was met, with %.7g", written,
			      (double)alarm->out_numerator / (double)alarm->out_denominator);
	free(written);
	return (struct trigger) {
		format("%s", is_late ? "late_tick" : "counters"), text,
		alarm->timestamp_ns - MIN(alarm->timestamp_ns, length_ns), alarm->timestamp_ns,
		(int)alarm->out_cpu,
	};
}

void conditions_free(struct conditions *conditions)
{
	for (unsigned int i = 0; i < conditions->nr_ticks; i++) {
		free(conditions->ticks[i].events[0]);
		free(conditions->ticks[i].events[1]);
	}
	for (size_t i = 0; i < conditions->nr_spans; i++)
		free(conditions->spans[i].pattern);
	free(conditions->spans);
}
