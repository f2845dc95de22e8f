// SPDX-License-Identifier: MIT
#include "usage.h"
#include "util/memory.h"

static struct usage *usage_new(const struct description *description)
{
	struct usage *usage;

	usage = zeroed(1, sizeof(*usage) + description->nr_events * sizeof(*usage->events));
	usage->nr_events = description->nr_events;
	return usage;
}

static void usage_add_run(struct usage *usage, const struct run *run)
{
	usage->time_ns += run->end_ns - run->start_ns;
	usage->switches += run->switched_in;
	for (size_t i = 0; i < usage->nr_events; i++) {
		const struct run_event *event = &run->events[i];

		usage->events[i].count += event->count;
		usage->events[i].counted |= event->counted || event->count || event->counted_ns;
		usage->events[i].counted_ns += event->counted_ns;
		if (run->in_turns)
			turn_pool_add(&usage->events[i].turns, &(struct turn_pool) {
				(double)event->count, (double)event->counted_ns,
				(double)event->waiting_ns,
			}, 1);
	}
}

static void usage_add(struct usage *usage, const struct usage *more)
{
	usage->time_ns += more->time_ns;
	usage->switches += more->switches;
	for (size_t i = 0; i < usage->nr_events; i++) {
		usage->events[i].count += more->events[i].count;
		usage->events[i].counted |= more->events[i].counted;
		usage->events[i].counted_ns += more->events[i].counted_ns;
		turn_pool_add(&usage->events[i].turns, &more->events[i].turns, 1);
	}
}

static struct usage *get_usage(const struct description *description, struct usage **usage)
{
	if (!*usage)
		*usage = usage_new(description);
	return *usage;
}

struct usage *work_total(const struct description *description, struct work *work)
{
	if (!work->by_cores && description->nr_cores > 1)
		work->by_cores = zeroed(description->nr_cores, sizeof(struct usage *));
	return get_usage(description, &work->total);
}

void work_add_run(const struct description *description, struct work *work, const struct run *run)
{
	usage_add_run(work_total(description, work), run);
	for (size_t i = 0; work->by_cores && i < description->nr_cores; i++)
		if (pmupipe_cpus_has(&description->cores[i].cpus, run->cpu))
			usage_add_run(get_usage(description, &work->by_cores[i]), run);
}

void work_add(const struct description *description, struct work *work, const struct work *more)
{
	usage_add(work_total(description, work), more->total);
	work->migrations += more->migrations;
	for (size_t i = 0; work->by_cores && i < description->nr_cores; i++)
		if (more->by_cores[i])
			usage_add(get_usage(description, &work->by_cores[i]), more->by_cores[i]);
}

void work_free(const struct description *description, struct work *work)
{
	for (size_t i = 0; work->by_cores && i < description->nr_cores; i++)
		free(work->by_cores[i]);
	free(work->by_cores);
	free(work->total);
}

struct figure work_figure(const struct description *description, const struct work *work,
			  size_t event)
{
	struct event_total unscaled = work->total->events[event];
	struct figure figure;

	if (!work->by_cores)
		return usage_figure(work->total, event);

	unscaled.turns = (struct turn_pool) {};
	figure = event_total_figure(&unscaled, work->total->time_ns);
	for (size_t i = 0; i < description->nr_cores; i++)
		if (work->by_cores[i])
			figure_scale(&figure, &work->by_cores[i]->events[event].turns);
	return figure;
}
