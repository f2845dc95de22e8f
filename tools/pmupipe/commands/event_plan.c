// SPDX-License-Identifier: MIT
#include "codec/events.h"
#include "live.h"
#include "model/metrics/catalog.h"
#include "record_options.h"
#include "util/parse.h"

/* The events of one or more metrics, each once. */
struct bundle {
	struct bundled_event {
		struct catalog_event event;
		uint32_t flags;
	} events[PMUPIPE_MAX_EVENTS];
	size_t nr;
};

struct planner {
	struct record_settings *settings;
	const char *metrics;
	struct source *source;	/* for trials alone, or NULL */
	const struct description *description;
	struct catalogs catalogs;
	struct pmupipe_cpus cpus;
};

static bool is_sampled(const struct planner *planner, size_t type)
{
	if (!planner->settings->cpus || type >= planner->description->nr_cores)
		return true;
	for (unsigned int cpu = 0; cpu < PMUPIPE_MAX_CPUS; cpu++)
		if (pmupipe_cpus_has(&planner->cpus, cpu) &&
		    pmupipe_cpus_has(&planner->description->cores[type].cpus, cpu))
			return true;
	return false;
}

/* All CPUs get one code, and on another core type a private one means something else. */
static struct catalog_event find_event(const struct planner *planner, const char *name)
{
	struct catalog_event found = {};
	bool first = true;

	for (size_t type = 0; type < planner->catalogs.nr_types; type++) {
		struct catalog_event event = catalog_event(&planner->catalogs.by_type[type], name);

		if (!is_sampled(planner, type))
			continue;
		if (!first && (!event.name != !found.name || event.code != found.code))
			errx(EXIT_FAILURE,
			     "'%s' is not the same event on all core types: choose the CPUs of one, like -C %s",
			     name, planner->description->cores[type].cpu_list);
		found = event;
		first = false;
	}
	return found;
}

/* Gives each name that only a spec knows its code, and leaves all else to the library. */
static char *resolve_names(const struct planner *planner, const char *events)
{
	char *result = format("%s", "");

	while (*events) {
		size_t skipped = strspn(events, "{}, \t"), length;
		bool is_modifier = events[skipped] == ':';
		struct catalog_event event = {};
		char *word, *name;

		length = strcspn(events + skipped, "{}, \t");
		word = checked(strndup(events + skipped, length));
		name = checked(strndup(word, strcspn(word, ":")));
		if (!is_modifier && !strchr(word, '='))
			event = find_event(planner, name);
		extend_text(&result, "%.*s%s", (int)skipped, events, word);
		if (event.name && !event.is_common)
			extend_text(&result, "=r%x%s", event.code, word + strlen(name));
		free(word);
		free(name);
		events += skipped + length;
	}
	return result;
}

static void bundle_event(struct bundle *bundle, struct bundled_event new)
{
	for (size_t i = 0; i < bundle->nr; i++)
		if (bundle->events[i].event.code == new.event.code &&
		    bundle->events[i].flags == new.flags)
			return;
	if (bundle->nr == ARRAY_SIZE(bundle->events))
		errx(EXIT_USAGE, "those metrics need more than %d events: choose fewer",
		     PMUPIPE_MAX_EVENTS);
	bundle->events[bundle->nr++] = new;
}

static void bundle_metric(const struct planner *planner, struct bundle *bundle,
			  struct metric_choice choice)
{
	for (size_t type = 0; type < planner->catalogs.nr_types; type++) {
		const struct catalog *catalog = &planner->catalogs.by_type[type];
		const struct term *metric = catalog_find(catalog, TERM_METRIC, choice.name);
		struct formula formula = {};

		if (metric && is_sampled(planner, type))
			formula_parse(&formula, metric->definition, catalog);
		for (unsigned int i = 0; i < formula.nr_inputs; i++)
			bundle_event(bundle, (struct bundled_event) {
				find_event(planner, formula.inputs[i].name), choice.flags,
			});
	}
}

static const char *usual_name(struct catalog_event event)
{
	if (event.code == PMUPIPE_CPU_CYCLES)
		return "cycles";
	return event.code == PMUPIPE_INST_RETIRED ? "instructions" : event.name;
}

/* Adds @bundle to @list. An event that is there already is shared, or for a group repeated. */
static void spell(char **list, const struct bundle *bundle, bool as_group)
{
	struct pmupipe_event_list earlier;
	struct pmupipe_error error;
	char *more = NULL, *word;

	if (pmupipe_event_list_parse(&earlier, *list, &error))
		errx(EXIT_USAGE, "%s", error.text);
	for (const struct bundled_event *new = bundle->events; new < bundle->events + bundle->nr;
	     new++) {
		const char *modifier = pmupipe_event_modifier(new->flags);
		const char *name = usual_name(new->event);
		unsigned int copies = 0;

		for (unsigned int i = 0; i < earlier.nr; i++)
			copies += earlier.events[i].code == new->event.code &&
				  earlier.events[i].flags == new->flags;
		if (copies)
			word = format("%s%s#%u=r%x%s", name, modifier, copies + 1, new->event.code,
				      modifier);
		else if (new->event.is_common)
			word = format("%s%s", name, modifier);
		else
			word = format("%s%s=r%x%s", name, modifier, new->event.code, modifier);
		if (!copies || as_group)
			extend_list(&more, word);
		free(word);
	}
	word = as_group ? format("{%s}", more) : format("%s", more ?: "");
	if (more)
		extend_list(list, word);
	free(word);
	free(more);
}

static bool fits(const struct planner *planner, const char *others, const struct bundle *bundle)
{
	char *events = others ? checked(strdup(others)) : NULL;
	bool has_room;

	spell(&events, bundle, false);
	has_room = planner->source->ops->fits(planner->source, planner->settings, events);
	free(events);
	return has_room;
}

/* Each metric goes in the first group that has room for all of its events. */
static void group_metrics(const struct planner *planner, const struct metric_choices *choices)
{
	struct bundle *groups = zeroed(choices->nr + 1, sizeof(*groups));

	for (size_t i = 0; i < choices->nr; i++) {
		struct bundle *group = groups, trial;
		bool placed;

		for (;; group++) {
			trial = *group;
			bundle_metric(planner, &trial, choices->all[i]);
			placed = fits(planner, NULL, &trial);
			if (placed || !group->nr)
				break;
		}
		if (placed)
			*group = trial;
		else
			warnx("%s will not be available: too few counters are free for its %zu events",
			      choices->all[i].name, trial.nr);
	}
	for (const struct bundle *group = groups; group->nr; group++)
		spell(&planner->settings->events, group, true);
	free(groups);
}

static void explain_topdown(const struct planner *planner)
{
	if (!strcasestr(planner->metrics, TOPDOWN_GROUP))
		return;
	for (size_t type = 0; type < planner->description->nr_cores; type++) {
		const struct capture_cores *cores = &planner->description->cores[type];

		if (cores->hides_slots && core_has_slots(cores->midr) && is_sampled(planner, type))
			warnx("CPUs %s do not offer stall_slot, as under some hypervisors, so top-down has only their stalled cycles: use a bare-metal machine for its four parts",
			      cores->cpu_list);
	}
}

static void add_metrics(const struct planner *planner)
{
	struct record_settings *settings = planner->settings;
	struct metric_choices choices = {};
	struct bundle all = {};

	if (planner->source && !planner->source->has_pmu)
		errx(EXIT_FAILURE,
		     "metrics cannot be counted, since this machine has no PMU: leave out -M to sample on the CPU clock");
	catalogs_choose(&planner->catalogs, planner->metrics, &choices);
	explain_topdown(planner);
	for (size_t i = 0; i < choices.nr; i++) {
		bundle_metric(planner, &all, choices.all[i]);
		for (size_t type = 0; type < planner->catalogs.nr_types; type++) {
			char *note = metric_note(&planner->catalogs, type, choices.all[i]);

			if (note)
				*append(settings->metric_notes, settings->nr_metric_notes) = note;
		}
	}
	if (!planner->source || settings->no_multiplex || fits(planner, settings->events, &all))
		spell(&settings->events, &all, false);
	else
		group_metrics(planner, &choices);
	free(choices.all);
}

/* Takes over @names. */
static char *for_user_space(char *names)
{
	char *list = NULL;

	for (char *rest = names; rest;) {
		const char *name = strsep(&rest, ",");

		if (*name)
			extend_text(&list, "%s%s%s", list ? "," : "", name,
				    strchr(name, ':') ? "" : ":u");
	}
	free(names);
	return list;
}

void event_plan_make(struct record_options *options)
{
	struct record_settings *settings = &options->settings;
	struct planner planner = {
		settings, NULL, settings->no_pmu ? NULL : source_open(settings->source),
	};
	char *written = settings->events;
	struct pmupipe_event_list parsed;
	struct pmupipe_error error;
	struct live live;

	if (planner.source && planner.source->is_user_only)
		options->metrics.names = for_user_space(options->metrics.names);
	planner.metrics = options->metrics.names;
	live_open(&live, planner.source, NULL);
	planner.description = live.model->description;
	if (settings->cpus)
		pmupipe_cpus_parse(&planner.cpus, settings->cpus, PMUPIPE_MAX_CPUS, &error);
	catalogs_load(&planner.catalogs, planner.description, &options->metrics);

	settings->events = written ? resolve_names(&planner, written) : NULL;
	free(written);
	if (planner.metrics)
		add_metrics(&planner);
	if (pmupipe_event_list_parse(&parsed, settings->events, &error))
		errx(EXIT_USAGE, "%s", error.text);
	catalogs_free(&planner.catalogs);
	live_close(&live);
}
