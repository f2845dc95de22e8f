// SPDX-License-Identifier: MIT
#include <fnmatch.h>
#include <search.h>

#include "comparison.h"
#include "read/input.h"
#include "read/suspects.h"
#include "util/memory.h"

int measure_event(const struct measure *measure, const struct capture_event *events, size_t nr)
{
	for (size_t i = 0; i < nr; i++)
		if (events[i].code == measure->code && events[i].flags == measure->flags)
			return (int)i;
	return NO_EVENT;
}

static void add_measure(struct comparison *comparison, struct capture_event event)
{
	*append(comparison->measures, comparison->nr_measures) = (struct measure) {
		checked(strdup(event.name)), event.code, event.flags, .limit_percent = NAN,
	};
}

static bool has_measure(const struct comparison *comparison, const struct capture_event *event)
{
	for (size_t i = FIRST_EVENT_MEASURE; i < comparison->nr_measures; i++)
		if (measure_event(&comparison->measures[i], event, 1) != NO_EVENT)
			return true;
	return false;
}

static void add_events(struct comparison *comparison, const struct source *source)
{
	struct span_tree tree;

	/* It also knows the events that only spans count. */
	span_tree_init(&tree, &source->capture->description);
	for (size_t i = 0; i < tree.nr_events; i++)
		if (!has_measure(comparison, &tree.events[i]))
			add_measure(comparison, tree.events[i]);
	span_tree_free(&tree);
}

static void init_subject(const struct comparison *comparison, struct subject *subject)
{
	for (int side = 0; side < NR_SIDES; side++)
		subject->amounts[side] = zeroed(comparison->nr_measures, sizeof(struct amount));
}

void comparison_open(struct comparison *comparison)
{
	add_measure(comparison, (struct capture_event) { "time" });
	add_measure(comparison, (struct capture_event) { "cpu_time" });
	for (size_t i = 0; i < comparison->nr_sources; i++) {
		struct source *source = &comparison->sources[i];

		source->capture = input_open(source->path);
		silence_hide(source->capture);
		comparison->nr_captures[source->side]++;
		add_events(comparison, source);
	}
	init_subject(comparison, &comparison->totals);
	init_subject(comparison, &comparison->whole);
}

bool span_matches(const char *pattern, const char *name)
{
	return !strcmp(pattern, name) || !fnmatch(pattern, name, 0);
}

static bool is_wanted(const struct comparison *comparison, const char *name)
{
	for (size_t i = 0; i < comparison->nr_patterns; i++)
		if (span_matches(comparison->patterns[i], name))
			return true;
	return !comparison->nr_patterns;
}

static int compare_names(const void *a, const void *b)
{
	const struct subject *left = a, *right = b;

	return strcmp(left->name, right->name) ?: (int)left->kind - (int)right->kind;
}

struct subject *comparison_span(struct comparison *comparison, const struct span_node *node)
{
	struct subject key = { node->kind, node->name }, *span;
	struct subject **found = tfind(&key, &comparison->spans_by_name, compare_names);

	if (found || comparison->no_spans)
		return found ? *found : NULL;

	span = zeroed(1, sizeof(*span));
	*span = (struct subject) { node->kind, checked(strdup(node->name)) };
	span->is_wanted = is_wanted(comparison, node->name);
	init_subject(comparison, span);
	checked(tsearch(span, &comparison->spans_by_name, compare_names));
	comparison->spans = grown(comparison->spans, comparison->nr_all_spans,
				  sizeof(struct subject *));
	comparison->spans[comparison->nr_all_spans++] = span;
	comparison->nr_spans += span->is_wanted;
	return span;
}

static double time_of(const struct subject *span)
{
	return span->amounts[SIDE_A][MEASURE_TIME].sum + span->amounts[SIDE_B][MEASURE_TIME].sum;
}

static int compare_longest_first(const void *a, const void *b)
{
	const struct subject *left = *(struct subject *const *)a;
	const struct subject *right = *(struct subject *const *)b;

	if (left->is_wanted != right->is_wanted)
		return left->is_wanted ? -1 : 1;
	if (time_of(left) != time_of(right))
		return time_of(left) > time_of(right) ? -1 : 1;
	return compare_names(left, right);
}

void comparison_read(struct comparison *comparison)
{
	for (size_t i = 0; i < comparison->nr_sources; i++)
		source_read(&comparison->sources[i], comparison);
	if (comparison->nr_all_spans)
		qsort(comparison->spans, comparison->nr_all_spans, sizeof(struct subject *),
		      compare_longest_first);
}

static void free_amounts(struct subject *subject)
{
	for (int side = 0; side < NR_SIDES; side++)
		free(subject->amounts[side]);
}

static void free_span(void *member)
{
	struct subject *span = member;

	free_amounts(span);
	free(span->name);
	free(span);
}

void comparison_free(struct comparison *comparison)
{
	for (size_t i = 0; i < comparison->nr_sources; i++) {
		struct source *source = &comparison->sources[i];

		for (size_t type = 0; type < source->nr_cores; type++)
			free(source->cores[type].name);
		free(source->cores);
		free(source->last_abandoned);
		capture_close(source->capture);
	}
	for (size_t i = 0; i < comparison->nr_measures; i++)
		free(comparison->measures[i].name);
	tdestroy(comparison->spans_by_name, free_span);
	free_amounts(&comparison->totals);
	free_amounts(&comparison->whole);
	free(comparison->nestings);
	free(comparison->spans);
	free(comparison->measures);
	free(comparison->patterns);
	free(comparison->sources);
}
