// SPDX-License-Identifier: MIT
#include <math.h>

#include "base/clock.h"
#include "timeline.h"

struct cpu_timeline {
	struct sched_slice sched;
	struct reading reading;
};

static struct cpu_timeline *cpu_of(struct timeline *timeline, unsigned int cpu)
{
	return get_or_zeroed(timeline->by_cpu[cpu], sizeof(struct cpu_timeline));
}

static void end_sched_slice(struct timeline *timeline, struct sched_slice *sched,
			    enum prev_state prev_state)
{
	sched->prev_state = prev_state;
	if (sched->thread && sched->start_ns < sched->end_ns)
		timeline->observer->on_sched_slice(timeline->context, sched);
	sched->thread = NULL;
}

static void restart_reading(const struct timeline *timeline, struct reading *reading)
{
	reading->time_ns = 0;
	reading->absent_ticks = 0;
	memset(reading->events, 0,
	       nr_event_tracks(timeline->description) * sizeof(*reading->events));
}

void timeline_add_slice(struct timeline *timeline, const struct slice *slice,
			const struct thread *thread, bool is_wanted)
{
	struct cpu_timeline *cpu = cpu_of(timeline, slice->cpu);
	uint64_t time_ns = slice->end_ns - slice->start_ns;
	bool is_next = slice->start_ns == cpu->sched.end_ns;
	struct reading *reading = &cpu->reading;

	if (slice->switched_in || !is_next)
		end_sched_slice(timeline, &cpu->sched,
				is_next ? slice->prev_state : PREV_STATE_NONE);
	if (!cpu->sched.thread && is_wanted)
		cpu->sched = (struct sched_slice) { slice->cpu, slice->start_ns, .thread = thread };
	cpu->sched.end_ns = slice->end_ns;

	if (slice->after_hole)
		restart_reading(timeline, reading);
	if (!reading->time_ns)
		reading->start_ns = slice->start_ns;
	reading->end_ns = slice->end_ns;
	reading->time_ns += time_ns;
	/* It may have been a wanted thread that ran, so zero would be a guess. */
	if (!is_wanted && slice->owner.kind == OWNER_UNKNOWN)
		return;
	for (size_t i = 0; i < nr_event_tracks(timeline->description); i++) {
		const struct event_count *event = &slice->events[i];

		if (is_wanted && (event->counted_ns == time_ns || slice->is_multiplexed))
			reading->events[i].count += (double)event->count;
		reading->events[i].counted_ns += (double)event->counted_ns;
		reading->events[i].waiting_ns += (double)event->waiting_ns;
	}
}

/* Throttling is only a longer period, and a pause is in no sample. */
void timeline_add_gap(struct timeline *timeline, const struct gap *gap)
{
	if (gap->cause == GAP_LOST || gap->cause == GAP_LATE)
		cpu_of(timeline, gap->cpu)->reading.absent_ticks += gap->count;
}

void timeline_add_sample(struct timeline *timeline, const struct sample *sample)
{
	struct reading *reading = &cpu_of(timeline, sample->cpu)->reading;

	reading->cpu = sample->cpu;
	if (reading->time_ns && reading->start_ns < reading->end_ns)
		timeline->observer->on_reading(timeline->context, reading);
	restart_reading(timeline, reading);
}

void timeline_finish(struct timeline *timeline)
{
	for (unsigned int cpu = 0; cpu < PMUPIPE_MAX_CPUS; cpu++) {
		if (timeline->by_cpu[cpu])
			end_sched_slice(timeline, &timeline->by_cpu[cpu]->sched, PREV_STATE_NONE);
		free(timeline->by_cpu[cpu]);
	}
}

void reading_evaluate(const struct reading *reading, const struct description *description,
		      const struct metrics *metrics, struct metric_value *values, size_t nr)
{
	size_t core_type = description_core_type(description, reading->cpu);
	size_t nr_events = nr_event_tracks(description);
	struct scaled_count counts[PMUPIPE_MAX_EVENTS];

	for (size_t i = 0; i < MIN(description->nr_all_events, PMUPIPE_MAX_EVENTS); i++) {
		const struct mux_pool *event = &reading->events[i];

		counts[i] = count_of_time(event->counted_ns > 0, rounded_count(event->count),
					  event->counted_ns, (double)reading->time_ns);
		count_scale(&counts[i], event);
		if (i < MIN(nr, nr_events))
			values[i] = (struct metric_value) {
				event->counted_ns ?
				event->count * NS_PER_S / event->counted_ns : NAN,
				event->counted_ns < (double)reading->time_ns,
			};
	}
	for (size_t i = nr_events; i < nr; i++) {
		values[i] = metric_evaluate(&metrics->all[i - nr_events], core_type, counts);
		values[i].value = isfinite(values[i].value) ? values[i].value : NAN;
	}
}

const char *prev_state_name(enum prev_state state)
{
	static const char *const names[] = {
		NULL, "preempted", "futex", "blocked", "other", "throttled", "exited",
	};

	return names[state];
}
