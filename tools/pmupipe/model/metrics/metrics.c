// SPDX-License-Identifier: MIT
#include <math.h>

#include "metrics.h"
#include "util/memory.h"

struct binding {
	struct formula formula;
	/* By input, a bit for each event that counts it. Groups may each have their own. */
	uint64_t events[MAX_FORMULA_INPUTS];
	bool complete;
};

static void bind(struct binding *binding, const struct description *description, uint32_t flags)
{
	binding->complete = binding->formula.nr_steps;
	for (unsigned int input = 0; input < binding->formula.nr_inputs; input++) {
		for (size_t i = 0; i < description->nr_all_events && i < PMUPIPE_MAX_EVENTS; i++)
			if (description->events[i].code == binding->formula.inputs[input].code &&
			    description->events[i].flags == flags)
				binding->events[input] |= UINT64_C(1) << i;
		binding->complete &= !!binding->events[input];
	}
}

static struct metric make_metric(const struct catalogs *catalogs,
				 const struct description *description, struct metric_choice choice)
{
	const struct term *term = catalogs_find(catalogs, TERM_METRIC, choice.name);
	struct metric metric = {
		format("%s%s", term->name, pmupipe_event_modifier(choice.flags)), term->units,
		term->description, term->next, true, catalogs->nr_types,
		zeroed(catalogs->nr_types, sizeof(struct binding)),
	};

	for (size_t type = 0; type < metric.nr_types; type++) {
		struct binding *binding = &metric.by_type[type];

		term = catalog_find(&catalogs->by_type[type], TERM_METRIC, choice.name);
		if (term)
			formula_parse(&binding->formula, term->definition,
				      &catalogs->by_type[type]);
		bind(binding, description, choice.flags);
		metric.is_uniform &= formulas_agree(&binding->formula, &metric.by_type->formula);
	}
	return metric;
}

static void choose_countable(const struct catalog *catalog, const struct description *description,
			     uint32_t flags, struct metric_choices *choices)
{
	for (const struct term *term = catalog->terms; term < catalog->terms + catalog->nr;
	     term++) {
		struct binding binding = {};

		if (term->kind != TERM_METRIC)
			continue;
		formula_parse(&binding.formula, term->definition, catalog);
		bind(&binding, description, flags);
		if (binding.complete)
			metric_choices_add(choices, (struct metric_choice) { term->name, flags });
	}
}

void metrics_load(struct metrics *metrics, const struct description *description,
		  const struct metric_options *options)
{
	struct catalogs *catalogs = &metrics->catalogs;
	struct metric_choices choices = {};

	*metrics = (struct metrics) {};
	catalogs_load(catalogs, description, options);
	if (options->names)
		catalogs_choose(catalogs, options->names, &choices);
	for (size_t i = 0; !options->names && i < catalogs->recorded.nr; i++)
		metric_choices_add(&choices, catalogs->recorded.all[i]);
	for (uint32_t flags = 0; !options->names && flags <= PMUPIPE_EVENT_EXCLUDE_KERNEL; flags++)
		for (size_t type = 0; type < catalogs->nr_types; type++)
			choose_countable(&catalogs->by_type[type], description, flags, &choices);

	for (size_t i = 0; i < choices.nr; i++)
		*append(metrics->all, metrics->nr) = make_metric(catalogs, description,
								 choices.all[i]);
	free(choices.all);
}

void metrics_free(struct metrics *metrics)
{
	for (size_t i = 0; i < metrics->nr; i++) {
		free(metrics->all[i].name);
		free(metrics->all[i].by_type);
	}
	free(metrics->all);
	catalogs_free(&metrics->catalogs);
}

bool metric_has_inputs(const struct metric *metric)
{
	for (size_t type = 0; type < metric->nr_types; type++)
		if (metric->by_type[type].complete)
			return true;
	return false;
}

static const struct scaled_count *find_partner(const struct scaled_count *first, uint64_t events,
					       const struct scaled_count *by_event)
{
	for (; events; events &= events - 1)
		if (counts_comparable(*first, by_event[__builtin_ctzll(events)]))
			return &by_event[__builtin_ctzll(events)];
	return NULL;
}

static struct metric_value evaluate_beside(const struct binding *binding,
					   const struct scaled_count *first,
					   const struct scaled_count *by_event)
{
	double inputs[MAX_FORMULA_INPUTS];

	for (unsigned int i = 0; i < binding->formula.nr_inputs; i++) {
		const struct scaled_count *count = find_partner(first, binding->events[i],
								by_event);

		if (!count)
			return (struct metric_value) { NAN };
		inputs[i] = (double)count->total;
	}
	return (struct metric_value) { formula_value(&binding->formula, inputs), first->scaled };
}

struct metric_value metric_evaluate(const struct metric *metric, size_t core_type,
				    const struct scaled_count *by_event)
{
	const struct binding *binding =
		&metric->by_type[core_type < metric->nr_types ? core_type : 0];
	struct metric_value result = { NAN };

	if (core_type >= metric->nr_types && !metric->is_uniform)
		return result;
	for (uint64_t todo = binding->events[0]; todo && isnan(result.value); todo &= todo - 1)
		result = evaluate_beside(binding, &by_event[__builtin_ctzll(todo)], by_event);
	return result;
}

struct short_text as_metric(struct metric_value value)
{
	double size = fabs(value.value);
	struct short_text result = { "n/a" };

	if (isnan(size))
		return result;
	if (size >= 1e9 || (size && size < 0.1))
		snprintf(result.text, sizeof(result.text), "%s%.2g", value.estimated ? "~" : "",
			 value.value);
	else
		snprintf(result.text, sizeof(result.text), "%s%.*f", value.estimated ? "~" : "",
			 size < 10 ? 2 : 1, value.value);
	return result;
}
