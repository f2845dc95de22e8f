// SPDX-License-Identifier: MIT
#include <unistd.h>

#include "base/clock.h"
#include "plan.h"
#include "record/source.h"
#include "util/memory.h"
#include "util/parse.h"
#include "util/text.h"

/* A thread's spans take counters of their own, and outrank ours. Most cores have six. */
#define EVENTS_BESIDE_SPANS	3
#define MAIN_DEFAULTS		2
/* With a longer period, reading the counters from outside gives as good a series. */
#define SLOW_PERIOD_NS		(20 * NS_PER_MS)

static bool any_core_has(const struct machine *machine, const struct pmupipe_event *event)
{
	for (size_t type = 0; type < machine->nr_pmus; type++)
		if (machine_supports(machine, type, event) != PMUPIPE_EVENT_ABSENT)
			return true;
	return false;
}

static void parse_events(struct pmupipe_event_list *list, const struct machine *machine,
			 const char *text)
{
	struct pmupipe_error error;

	if (pmupipe_event_list_parse(list, text, &error))
		errx(EXIT_USAGE, "%s", error.text);
	for (unsigned int i = 0; i < list->nr; i++)
		machine_resolve(machine, &list->events[i]);
}

bool plan_fits(const struct machine *machine, const char *events)
{
	const struct pmupipe_event *present[PMUPIPE_MAX_EVENTS];
	struct pmupipe_event_list list;
	size_t nr = 0;

	parse_events(&list, machine, events);
	for (unsigned int i = 0; i < list.nr; i++)
		if (any_core_has(machine, &list.events[i]))
			present[nr++] = &list.events[i];
	return machine_fits(machine, present, nr);
}

/* With spans, only the first two: each thread needs counters for them a second time. */
static void choose_defaults(struct plan *plan, bool has_spans)
{
	const char *modifier = plan->machine->access < ACCESS_KERNEL ? ":u" : "";
	const struct pmupipe_event *chosen[PMUPIPE_MAX_EVENTS];
	struct pmupipe_event_list *list = &plan->events, wanted;

	for (size_t i = 0; default_events[i] && (i < MAIN_DEFAULTS || !has_spans); i++) {
		char *name = format("%s%s", default_events[i], modifier);

		parse_events(&wanted, plan->machine, name);
		list->events[list->nr] = wanted.events[0];
		chosen[list->nr] = &list->events[list->nr];
		if (any_core_has(plan->machine, wanted.events) &&
		    machine_fits(plan->machine, chosen, list->nr + 1))
			list->nr++;
		else if (i < MAIN_DEFAULTS)
			warnx("%s is left out, since these cores lack it or have no counter free",
			      name);
		free(name);
	}
}

static void check_named(const struct machine *machine, struct pmupipe_event *event)
{
	if (!machine->has_pmu)
		errx(EXIT_FAILURE,
		     "'%s' cannot be counted, since this machine has no PMU: leave out -e and -M to sample on the CPU clock",
		     event->name);
	if (machine->access < ACCESS_KERNEL && event->flags & PMUPIPE_EVENT_EXCLUDE_USER)
		errx(EXIT_FAILURE, "'%s' cannot be counted, since %s", event->name,
		     machine_explain(machine, ACCESS_KERNEL));
	if (!any_core_has(machine, event))
		errx(EXIT_FAILURE,
		     "'%s' cannot be counted, since these cores lack it: 'pmupipe list' shows what they have",
		     event->name);
	if (machine->access < ACCESS_KERNEL)
		event->flags |= PMUPIPE_EVENT_EXCLUDE_KERNEL;
}

/* Braces stay together. Other events fill each group as far as they fit. */
static void group_events(struct plan *plan, size_t most)
{
	const struct pmupipe_event *events = plan->events.events, *group[PMUPIPE_MAX_EVENTS];
	size_t nr = 0;

	for (size_t i = 0, end; i < plan->events.nr; i = end) {
		for (end = i + 1; end < plan->events.nr && events[i].group &&
		     events[end].group == events[i].group;)
			end++;
		for (size_t j = i; j < end; j++)
			group[nr++] = &events[j];
		if (!i || nr > most || !machine_fits(plan->machine, group, nr)) {
			memmove(group, group + nr - (end - i), (end - i) * sizeof(void *));
			nr = end - i;
			plan->nr_groups++;
		}
		if (nr == end - i && !machine_fits(plan->machine, group, nr))
			errx(EXIT_FAILURE,
			     "too few free counters for '%s'%s: stop perf, other captures or the NMI watchdog",
			     events[i].name, nr > 1 ? " and its group, so split that" : "");
		for (size_t j = i; j < end; j++)
			plan->groups[j] = plan->nr_groups - 1;
	}
}

/* Since Linux 6.12. */
static bool children_can_read(const struct machine *machine)
{
	struct perf_event_attr attr = machine_software_attr(machine, PERF_COUNT_SW_CPU_CLOCK);
	int fd;

	attr.sample_period = NS_PER_S;
	attr.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_READ;
	attr.read_format = PERF_FORMAT_GROUP;
	attr.inherit = true;
	attr.disabled = true;
	fd = perf_open(&attr, 0, -1, -1);
	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

/* A group that waits for counters takes no ticks, so the clock joins only one that will not. */
static void arrange(struct plan *plan, const struct record_settings *settings)
{
	size_t most = settings->span_ways ? EVENTS_BESIDE_SPANS : PMUPIPE_MAX_EVENTS;

	plan->nr_groups = 1;
	group_events(plan, most);
	plan->ticks_have_counts = !plan->is_of_program && plan->nr_groups == 1 &&
				  plan->has_switches;
	if (plan->nr_groups != 2 || plan->events.nr > most)
		return;
	if (plan->is_of_program &&
	    (plan->period_ns >= SLOW_PERIOD_NS || !children_can_read(plan->machine)))
		return;
	plan->ticks_have_counts = true;
	plan->nr_groups = 1;
	memset(plan->groups, 0, sizeof(plan->groups));
}

static void check_scope(const struct plan *plan, const struct record_settings *settings)
{
	if (!plan->is_of_program && plan->machine->access < ACCESS_CPUS)
		errx(EXIT_FAILURE,
		     "whole CPUs cannot be counted without the module, since %s, or %s",
		     machine_explain(plan->machine, ACCESS_CPUS),
		     settings->no_threads ? "be root" : "name a command or -p, without -a and -C");
}

void plan_make(struct plan *plan, const struct machine *machine,
	       const struct record_settings *settings)
{
	bool has_target = settings->pids || *settings->command;

	*plan = (struct plan) {
		machine, .period_ns = settings->period_ns,
		.is_of_program = has_target && !settings->all_processes && !settings->cpus,
		.inherits = !settings->tids,
		.has_ips = wants_ips(settings), .has_stacks = settings->wants_stacks,
	};
	plan->has_switches = plan->is_of_program || !settings->no_threads ||
			     settings->software_events.nr;
	check_scope(plan, settings);
	parse_events(&plan->events, machine, settings->events);
	for (unsigned int i = 0; i < plan->events.nr; i++)
		check_named(machine, &plan->events.events[i]);
	if (!settings->events && !settings->software_events.nr)
		choose_defaults(plan, settings->span_ways);
	if (settings->no_multiplex && !plan_fits(machine, settings->events))
		errx(EXIT_FAILURE,
		     "too few free counters for %u events: select fewer, or leave out --no-multiplex",
		     plan->events.nr);
	arrange(plan, settings);
}
