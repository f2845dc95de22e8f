// SPDX-License-Identifier: MIT
#include "usage.h"
#include "util/memory.h"

struct usage *usage_new(const struct description *description)
{
	struct usage *usage;

	usage = zeroed(1, sizeof(*usage) + description->nr_events * sizeof(*usage->events));
	usage->nr_events = description->nr_events;
	return usage;
}

void usage_add_counts(struct usage *usage, const struct event_count *events, uint64_t time_ns,
		      bool is_multiplexed)
{
	usage->time_ns += time_ns;
	for (size_t i = 0; i < usage->nr_events; i++) {
		struct event_total *total = &usage->events[i];

		total->count += events[i].count;
		total->counted_ns += events[i].counted_ns;
		total->counted |= events[i].is_present;
		if (!is_multiplexed)
			continue;
		total->pool.count += (double)events[i].count;
		total->pool.counted_ns += (double)events[i].counted_ns;
		total->pool.waiting_ns += (double)events[i].waiting_ns;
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
		mux_pool_add(&usage->events[i].pool, &more->events[i].pool, 1);
	}
}

static struct scaled_count unscaled(const struct usage *usage, size_t event)
{
	const struct event_total *total = &usage->events[event];

	return count_of_time(total->counted, total->count, (double)total->counted_ns,
			     (double)usage->time_ns);
}

struct scaled_count usage_count(const struct usage *usage, size_t event)
{
	struct scaled_count count = unscaled(usage, event);

	count_scale(&count, &usage->events[event].pool);
	return count;
}

static struct usage *get_usage(const struct description *description, struct usage **usage)
{
	return *usage ?: (*usage = usage_new(description));
}

struct usage *work_total(const struct description *description, struct work *work)
{
	if (!work->by_cores && description->nr_cores > 1)
		work->by_cores = zeroed(description->nr_cores, sizeof(struct usage *));
	return get_usage(description, &work->total);
}

static void usage_add_slice(struct usage *usage, const struct slice *slice)
{
	usage->switches += slice->switched_in;
	usage_add_counts(usage, slice->events, slice->end_ns - slice->start_ns,
			 slice->is_multiplexed);
}

void work_add_slice(const struct description *description, struct work *work,
		    const struct slice *slice)
{
	usage_add_slice(work_total(description, work), slice);
	for (size_t i = 0; work->by_cores && i < description->nr_cores; i++)
		if (pmupipe_cpus_has(&description->cores[i].cpus, slice->cpu))
			usage_add_slice(get_usage(description, &work->by_cores[i]), slice);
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
	*work = (struct work) {};
}

struct scaled_count work_count(const struct description *description, const struct work *work,
			       size_t event)
{
	struct scaled_count count = unscaled(work->total, event);

	for (size_t i = 0; i < (description->nr_cores ?: 1); i++)
		if (work_on_cores(work, i))
			count_scale(&count, &work_on_cores(work, i)->events[event].pool);
	if (description->is_polled && !description->is_of_program)
		count.scaled |= is_divided_by_time(description, event);
	return count;
}
