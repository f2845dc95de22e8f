// SPDX-License-Identifier: MIT
/* From the names after -M to metrics. */
#include "sources.h"
#include "util/memory.h"
#include "util/parse.h"
#include "util/text.h"

void metric_choices_add(struct metric_choices *choices, struct metric_choice choice)
{
	for (size_t i = 0; i < choices->nr; i++)
		if (choices->all[i].flags == choice.flags &&
		    !strcasecmp(choices->all[i].name, choice.name))
			return;
	if (choices->nr < MAX_METRICS)
		*append(choices->all, choices->nr) = choice;
}

static bool choose_metric(const struct catalog *catalog, const char *name, uint32_t flags,
			  struct metric_choices *choices)
{
	const struct term *metric = catalog_find(catalog, TERM_METRIC, name);
	struct formula formula;

	if (metric && !formula_parse(&formula, metric->definition, catalog))
		errx(EXIT_FAILURE,
		     "the formula of %s has an unknown event, or more than + - * / and brackets: see 'pmupipe list %s'",
		     metric->name, metric->name);
	if (metric)
		metric_choices_add(choices, (struct metric_choice) { metric->name, flags });
	return metric;
}

static bool choose_on_type(const struct catalog *catalog, const char *name, uint32_t flags,
			   struct metric_choices *choices)
{
	const struct term *group = catalog_find(catalog, TERM_GROUP, name);
	char *members, *rest;

	if (!group)
		return choose_metric(catalog, name, flags, choices);
	members = checked(strdup(group->definition));
	for (rest = members; rest;) {
		const char *member = strsep(&rest, ",");
		char *text = for_terminal(member);

		if (!choose_metric(catalog, member, flags, choices))
			warnx("the group %s names '%s', which is no metric: check its spec",
			      group->name, text);
		free(text);
	}
	free(members);
	return true;
}

static uint32_t take_modifier(char *name)
{
	char *modifier = strchrnul(name, ':');

	for (uint32_t flags = 0; flags <= PMUPIPE_EVENT_EXCLUDE_KERNEL; flags++) {
		if (!strcmp(modifier, pmupipe_event_modifier(flags))) {
			*modifier = '\0';
			return flags;
		}
	}
	errx(EXIT_USAGE, "bad modifier in '%s': use :u for user space or :k for the kernel", name);
}

void catalogs_choose(const struct catalogs *catalogs, const char *names,
		     struct metric_choices *choices)
{
	char *list = checked(strdup(names)), *rest = list;

	while (rest && (*rest || rest == list)) {
		char *name = strsep(&rest, ",");
		uint32_t flags = take_modifier(name);
		bool known = false;

		name += strspn(name, " ");
		for (size_t type = 0; type < catalogs->nr_types; type++)
			known |= choose_on_type(&catalogs->by_type[type], name, flags, choices);
		if (!known)
			errx(EXIT_USAGE,
			     "unknown metric '%s': try ipc, cache, branch or topdown, or see 'pmupipe list metric'",
			     name);
	}
	free(list);
}
