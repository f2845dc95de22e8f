// SPDX-License-Identifier: MIT
#include "comparison.h"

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

static void add_events(struct comparison *comparison, const struct input *input)
{
	const struct description *description = &input->reader->description;

	for (size_t i = 0; i < description->nr_all_events; i++)
		if (!has_measure(comparison, &description->events[i]))
			add_measure(comparison, description->events[i]);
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
	for (size_t i = 0; i < comparison->nr_inputs; i++) {
		struct input *input = &comparison->inputs[i];

		input->reader = reader_open(input->path, true);
		comparison->nr_captures[input->side]++;
		add_events(comparison, input);
	}
	init_subject(comparison, &comparison->totals);
	init_subject(comparison, &comparison->whole);
}

static bool is_wanted(const struct comparison *comparison, const char *name)
{
	for (size_t i = 0; i < comparison->nr_patterns; i++)
		if (name_matches(comparison->patterns[i], name))
			return true;
	return !comparison->nr_patterns;
}

struct subject *comparison_span(struct comparison *comparison, const struct span_node *node)
{
	bool is_operator = span_is_of_operators(node);
	struct subject *kinds, *span;
	char *name;

	if (comparison->no_spans)
		return NULL;
	name = operator_name(node, is_operator ? comparison->grouping : BY_NODE);
	kinds = map_get_key(&comparison->spans_by_name, name, strlen(name) + 1,
			    NR_SPAN_KINDS * sizeof(*span));
	free(name);
	span = &kinds[node->kind];
	if (span->name)
		return span;

	*span = (struct subject) { node->kind, map_key(kinds), is_operator };
	/* How long threads spin is the scheduler's doing, and shows in the time of their graph. */
	span->is_wanted = is_wanted(comparison, span->name) &&
			  (node->kind != SPAN_BARRIER || comparison->nr_patterns);
	init_subject(comparison, span);
	*append(comparison->spans, comparison->nr_all_spans) = span;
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
	return strcmp(left->name, right->name) ?: (int)left->kind - (int)right->kind;
}

void comparison_read(struct comparison *comparison)
{
	for (size_t i = 0; i < comparison->nr_inputs; i++)
		input_read(&comparison->inputs[i], comparison);
	sort(comparison->spans, comparison->nr_all_spans, compare_longest_first);
	comparison_rank_functions(comparison);
}

static void free_amounts(struct subject *subject)
{
	for (int side = 0; side < NR_SIDES; side++)
		free(subject->amounts[side]);
}

void comparison_free(struct comparison *comparison)
{
	for (size_t i = 0; i < comparison->nr_inputs; i++) {
		struct input *input = &comparison->inputs[i];

		for (size_t type = 0; type < input->nr_cores; type++)
			free(input->cores[type].name);
		free(input->cores);
		reader_close(input->reader, NULL);
	}
	for (size_t i = 0; i < comparison->nr_measures; i++)
		free(comparison->measures[i].name);
	for (size_t i = 0; i < comparison->nr_all_spans; i++)
		free_amounts(comparison->spans[i]);
	map_free(&comparison->spans_by_name);
	free_amounts(&comparison->totals);
	free_amounts(&comparison->whole);
	map_free(&comparison->functions_by_name);
	free(comparison->functions);
	free(comparison->nestings);
	free(comparison->spans);
	free(comparison->measures);
	free(comparison->patterns);
	free(comparison->inputs);
}
