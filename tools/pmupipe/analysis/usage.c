// SPDX-License-Identifier: MIT
#include <math.h>

#include "usage.h"
#include "util/memory.h"

struct usage *usage_new(const struct description *description)
{
	struct usage *usage;

	usage = zeroed(1, sizeof(*usage) + description->nr_events * sizeof(*usage->events));
	usage->nr_events = description->nr_events;
	return usage;
}

void usage_add_run(struct usage *usage, const struct run *run)
{
	uint64_t time_ns = run->end_ns - run->start_ns;

	usage->time_ns += time_ns;
	usage->switches += run->switched_in;
	for (size_t i = 0; i < usage->nr_events; i++) {
		usage->events[i].count += run->events[i].count;
		usage->events[i].counted |= run->events[i].counted || run->events[i].count;
		if (run->events[i].counted)
			usage->events[i].counted_ns += time_ns;
	}
}

void usage_add(struct usage *usage, const struct usage *more)
{
	usage->time_ns += more->time_ns;
	usage->switches += more->switches;
	for (size_t i = 0; i < usage->nr_events; i++) {
		usage->events[i].count += more->events[i].count;
		usage->events[i].counted |= more->events[i].counted;
		usage->events[i].counted_ns += more->events[i].counted_ns;
	}
}

double usage_coverage(const struct usage *usage, size_t event)
{
	if (!usage->time_ns)
		return usage->events[event].counted;
	return (double)usage->events[event].counted_ns / (double)usage->time_ns;
}

double usage_ipc(const struct usage *usage, struct ipc_events ipc)
{
	if (ipc.cycles == NO_EVENT || !usage->events[ipc.cycles].count ||
	    usage_coverage(usage, ipc.instructions) < 1 || usage_coverage(usage, ipc.cycles) < 1)
		return NAN;
	return (double)usage->events[ipc.instructions].count /
	       (double)usage->events[ipc.cycles].count;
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
