// SPDX-License-Identifier: MIT
#include <math.h>
#include <sys/param.h>

#include "base/clock.h"
#include "timeline.h"
#include "util/memory.h"

struct cpu_course {
	struct stint stint;
	struct reading reading;
};

static struct cpu_course *cpu_course_of(struct course *course, unsigned int cpu)
{
	if (!course->by_cpu[cpu]) {
		course->by_cpu[cpu] = zeroed(1, sizeof(struct cpu_course));
		course->by_cpu[cpu]->reading.cpu = cpu;
	}
	return course->by_cpu[cpu];
}

static void end_stint(struct course *course, struct stint *stint, enum pmupipe_departure departure)
{
	stint->departure = departure;
	if (stint->thread && stint->start_ns < stint->end_ns)
		course->observer.on_stint(course->observer.clients.context, stint);
	stint->thread = NULL;
}

static void add_to_stint(struct course *course, struct stint *stint, const struct run *run,
			 bool is_wanted)
{
	bool is_next = run->start_ns == stint->end_ns;

	if (run->switched_in || !is_next)
		end_stint(course, stint, is_next ? run->departure : PMUPIPE_DEPARTURE_NONE);
	if (!stint->thread && is_wanted && run->owner == RUN_THREAD)
		*stint = (struct stint) {
			run->cpu, run->start_ns, .thread = tasks_thread_of(&course->tasks, run),
		};
	stint->end_ns = run->end_ns;
}

static void add_run(void *context, const struct run *run)
{
	struct course *course = context;
	struct cpu_course *cpu = cpu_course_of(course, run->cpu);
	bool is_wanted = filter_admits_thread(course->filter, run->pid, run->tid);
	struct reading *reading = &cpu->reading;

	add_to_stint(course, &cpu->stint, run, is_wanted);
	if (!reading->time_ns)
		reading->start_ns = run->start_ns;
	reading->end_ns = run->end_ns;
	reading->time_ns += run->end_ns - run->start_ns;
	/* It may have been a wanted thread that ran, so zero would be a guess. */
	if (!is_wanted && run->owner == RUN_UNATTRIBUTED)
		return;
	for (size_t i = 0; i < course->nr_events; i++) {
		const struct run_event *event = &run->events[i];

		if (is_wanted && (event->counted || run->in_turns))
			reading->events[i].count += (double)event->count;
		reading->events[i].counted_ns += (double)event->counted_ns;
		reading->events[i].waiting_ns += (double)event->waiting_ns;
	}
}

static void restart_reading(const struct course *course, struct reading *reading)
{
	reading->time_ns = 0;
	reading->absent_ticks = 0;
	memset(reading->events, 0, course->nr_events * sizeof(*reading->events));
}

static void add_ring_item(struct course *course, struct item *item)
{
	struct reading *reading = &cpu_course_of(course, item->ring.sample.cpu)->reading;

	if (item->after_hole)
		restart_reading(course, reading);
	filter_mark(course->filter, item);
	runs_add(&course->runs, item);
	tasks_add(&course->tasks, item);
	/* Throttling is only a longer period, and a pause is in no sample. */
	if (item->ring.kind == PMUPIPE_RING_GAP &&
	    (item->ring.why == PMUPIPE_GAP_LOST || item->ring.why == PMUPIPE_GAP_LATE))
		reading->absent_ticks += item->ring.ticks;
	if (item->ring.kind != PMUPIPE_RING_SAMPLE)
		return;
	if (reading->time_ns && reading->start_ns < reading->end_ns)
		course->observer.on_reading(course->observer.clients.context, reading);
	restart_reading(course, reading);
}

void course_init(struct course *course, struct capture *capture, const struct filter *filter)
{
	*course = (struct course) {
		.capture = capture,
		.filter = filter,
		.nr_events = MIN(capture->description.nr_events, PMUPIPE_MAX_EVENTS),
		.by_cpu = zeroed(PMUPIPE_MAX_CPUS, sizeof(struct cpu_course *)),
	};
	capture_rewind(capture);
	runs_init(&course->runs, &capture->description, add_run, course);
	activity_init(&course->activity, capture);
	course->activity.filter = filter;
	course->figures = zeroed(course->activity.spans.nr_events, sizeof(*course->figures));
}

void course_follow(struct course *course, const struct metrics *metrics,
		   struct course_observer observer)
{
	struct item item;

	course->metrics = metrics;
	course->observer = observer;
	course->activity.observer = observer.clients;
	while (capture_next(course->capture, &item)) {
		if (item.kind == ITEM_RING)
			add_ring_item(course, &item);
		else
			activity_add(&course->activity, &item);
	}
	activity_finish(&course->activity);
	for (unsigned int cpu = 0; cpu < PMUPIPE_MAX_CPUS; cpu++)
		if (course->by_cpu[cpu])
			end_stint(course, &course->by_cpu[cpu]->stint, PMUPIPE_DEPARTURE_NONE);
}

void course_free(struct course *course)
{
	for (unsigned int cpu = 0; cpu < PMUPIPE_MAX_CPUS; cpu++)
		free(course->by_cpu[cpu]);
	free(course->by_cpu);
	free(course->figures);
	activity_free(&course->activity);
	tasks_free(&course->tasks);
	runs_free(&course->runs);
}

static struct figure figure_of(const struct reading *reading, const struct turn_pool *event)
{
	struct figure figure = {
		.counted = event->counted_ns > 0,
		.total = event->count < 0x1p63 ? (uint64_t)event->count : INT64_MAX,
		.whole = (double)reading->time_ns,
		.counted_part = event->counted_ns,
		.scaled_part = event->counted_ns,
	};

	if (event->waiting_ns)
		figure_scale(&figure, event);
	return figure;
}

void course_evaluate(const struct course *course, const struct reading *reading,
		     struct track_value *values, size_t nr)
{
	size_t core_type = description_core_type(&course->capture->description, reading->cpu);

	for (size_t i = 0; i < course->nr_events; i++) {
		const struct turn_pool *event = &reading->events[i];

		course->figures[i] = figure_of(reading, event);
		if (i < nr)
			values[i] = (struct track_value) {
				event->counted_ns ?
				event->count * NS_PER_S / event->counted_ns : NAN,
				event->counted_ns < (double)reading->time_ns,
			};
	}
	for (size_t i = course->nr_events; i < nr; i++) {
		const struct metric *formula = &course->metrics->all[i - course->nr_events];
		struct metric_value metric = metric_evaluate(formula, core_type, course->figures);

		values[i] = (struct track_value) {
			isfinite(metric.value) ? metric.value : NAN, metric.estimated,
		};
	}
}
