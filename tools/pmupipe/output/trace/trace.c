// SPDX-License-Identifier: MIT
/* A trace for Perfetto's UI. Each CPU is a process of its own there, to hold its counter tracks. */
#include <math.h>

#include "events.h"
#include "output/output.h"
#include "overlaps.h"

/* Linux has no ids from here on, so made-up ones meet no real one. */
#define MAX_TASK_ID	(1U << 22)
#define RUNNING_LANES	(1 * MAX_TASK_ID)
#define CPU_LANES	(2 * MAX_TASK_ID)
#define OVERLAP_LANES	(CPU_LANES + PMUPIPE_MAX_CPUS * LANES_PER_CPU)
#define LANES_PER_CPU	(1U << 16)

enum { LANE_THREADS, LANE_GAPS, LANE_FIRST_TRACK };

struct track {
	char *name;
	char *counter;
};

struct cpu_state {
	bool has_gaps;
	uint64_t end_ns;
	/* A counter track cannot break off, so a lane beside it says when it has no value. */
	struct blank {
		bool is_open;
		bool is_named;
		uint64_t since_ns;
	} blanks[];	/* by track */
};

struct chrome {
	struct output output;
	struct overlaps overlaps;
	struct track *tracks;
	struct metric_value *values;
	size_t nr_tracks;
	uint64_t nr_detached;
	struct cpu_state *cpus[PMUPIPE_MAX_CPUS];
};

static struct trace_lane cpu_lane(unsigned int cpu, size_t lane)
{
	uint32_t pid = CPU_LANES + cpu * LANES_PER_CPU;

	return (struct trace_lane) { pid, pid + lane };
}

/* Beside the lane of its spans, with which its slices do not nest. */
static struct trace_lane running_lane(const struct thread *thread)
{
	return (struct trace_lane) { thread->process->key.id, RUNNING_LANES + thread->key.id };
}

static struct cpu_state *state_of(struct chrome *chrome, unsigned int cpu)
{
	chrome->output.has_data = true;
	if (!chrome->cpus[cpu]) {
		chrome->cpus[cpu] = zeroed(1, sizeof(struct cpu_state) +
					      chrome->nr_tracks * sizeof(struct blank));
		trace_name_process(chrome->output.out, cpu_lane(cpu, 0).pid, format("CPU %u", cpu));
		trace_name_lane(chrome->output.out, cpu_lane(cpu, LANE_THREADS), format("threads"));
	}
	return chrome->cpus[cpu];
}

static void put_gap(struct chrome *chrome, unsigned int cpu, const char *name, uint64_t start_ns,
		    uint64_t end_ns)
{
	if (!chrome->cpus[cpu]->has_gaps)
		trace_name_lane(chrome->output.out, cpu_lane(cpu, LANE_GAPS), format("gaps"));
	chrome->cpus[cpu]->has_gaps = true;
	trace_slice(chrome->output.out, cpu_lane(cpu, LANE_GAPS), "gap", name, start_ns, end_ns,
		    NULL);
}

static void end_blank(struct chrome *chrome, unsigned int cpu, size_t track)
{
	struct trace_lane lane = cpu_lane(cpu, LANE_FIRST_TRACK + track);
	struct blank *blank = &chrome->cpus[cpu]->blanks[track];

	if (!blank->is_open)
		return;
	if (!blank->is_named)
		trace_name_lane(chrome->output.out, lane,
				format("no %s", chrome->tracks[track].name));
	trace_slice(chrome->output.out, lane, "gap",
		    track < nr_event_tracks(chrome->output.model->description) ? "not counted" :
										 "not available",
		    blank->since_ns, chrome->cpus[cpu]->end_ns, NULL);
	*blank = (struct blank) { .is_named = true };
}

static void put_reading(void *context, const struct reading *reading)
{
	struct chrome *chrome = context;
	struct cpu_state *cpu = state_of(chrome, reading->cpu);

	if (cpu->end_ns && cpu->end_ns < reading->start_ns)
		put_gap(chrome, reading->cpu, "not sampled", cpu->end_ns, reading->start_ns);
	if (reading->absent_ticks)
		put_gap(chrome, reading->cpu, "ticks lost or late", reading->start_ns,
			reading->end_ns);
	reading_evaluate(reading, chrome->output.model->description, &chrome->output.model->metrics,
			 chrome->values, chrome->nr_tracks);
	for (size_t i = 0; i < chrome->nr_tracks; i++) {
		struct blank *blank = &cpu->blanks[i];

		if (!isnan(chrome->values[i].value)) {
			end_blank(chrome, reading->cpu, i);
			trace_value(chrome->output.out, cpu_lane(reading->cpu, 0).pid,
				    chrome->tracks[i].counter, reading->start_ns,
				    chrome->values[i].value);
		} else if (!blank->is_open || reading->start_ns < blank->since_ns) {
			blank->is_open = true;
			blank->since_ns = reading->start_ns;
		}
	}
	cpu->end_ns = reading->end_ns;
}

static json_t *describe_slice(const struct sched_slice *slice)
{
	return json_pack("{s:I,s:s*}", "tid", (json_int_t)slice->thread->key.id,
			 "left", prev_state_name(slice->prev_state));
}

static void put_slice(void *context, const struct sched_slice *slice)
{
	struct chrome *chrome = context;
	char *where = format("CPU %u", slice->cpu);

	state_of(chrome, slice->cpu);
	trace_slice(chrome->output.out, cpu_lane(slice->cpu, LANE_THREADS), "thread",
		    thread_name(slice->thread), slice->start_ns,
		    slice->end_ns, describe_slice(slice));
	trace_slice(chrome->output.out, running_lane(slice->thread), "running", where,
		    slice->start_ns, slice->end_ns, describe_slice(slice));
	free(where);
}

/* As in the report: a span counts for itself, and a layer gets its process's counts. */
static void add_count(json_t *args, const struct span_tree *spans, const struct span_run *run,
		      size_t event)
{
	enum span_view view = own_view(run->node, event);
	struct scaled_count count = span_run_count(spans, run, event, view);
	char *key;

	if (!count.counted)
		return;
	key = format("%s%s", count.scaled || view == SPAN_PROCESS ? "~" : "",
		     spans->events[event].name);
	json_object_set_new(args, key, json_integer((json_int_t)(count.total & INT64_MAX)));
	free(key);
}

/* Some runtimes name a thread by an address, and readers take 31 bits. */
static struct trace_lane span_lane(const struct span *span, uint32_t overlap)
{
	return (struct trace_lane) {
		span->client->pid, overlap ? OVERLAP_LANES + overlap : span->thread % INT32_MAX,
	};
}

static void place_span(void *context, const struct span *span)
{
	struct chrome *chrome = context;
	uint32_t new_lane = span->flags & SPAN_DETACHED ? 0 :
							  overlaps_begin(&chrome->overlaps, span);

	if (new_lane)
		trace_name_lane(chrome->output.out, span_lane(span, new_lane),
				format("%u overlapping", span_lane(span, 0).tid));
}

static void put_span(void *context, const struct span_run *run)
{
	struct chrome *chrome = context;
	const struct span_tree *spans = &chrome->output.model->spans;
	const struct span *span = run->span;
	struct trace_lane lane = span_lane(span, overlaps_end(&chrome->overlaps, span));
	json_t *args = json_pack("{s:s*}", "backend", span->path->backend);

	for (size_t i = 0; i < spans->nr_events; i++)
		add_count(args, spans, run, i);
	if (span->flags & SPAN_UNFINISHED)
		json_object_set_new(args, "unfinished", json_true());
	if (span->flags & SPAN_DETACHED)
		trace_async_slice(chrome->output.out, lane, span_run_kind_name(span),
				  span->path->name, span->start_ns, span->end_ns, args,
				  ++chrome->nr_detached);
	else
		trace_slice(chrome->output.out, lane, span_run_kind_name(span), span->path->name,
			    span->start_ns, span->end_ns, args);
	chrome->output.has_data = true;
}

static void put_client_value(void *context, const struct counter_value *record)
{
	const struct counter *counter = record->counter;
	double value = record->value * counter->multiplier;
	struct chrome *chrome = context;
	char *name, *track;

	if (!isfinite(value))
		return;
	name = counter->nr_cores > 1 ?
	       format("%s, core %u", counter->name, record->core) :
	       format("%s", counter->name);
	track = trace_counter(name, counter->units && *counter->units ? counter->units : "value");
	trace_value(chrome->output.out, record->client->pid, track, record->timestamp_ns, value);
	chrome->output.has_data = true;
	free(track);
	free(name);
}

/* A thread's name is its last, which is known only now. */
static void name_tasks(struct chrome *chrome)
{
	const struct thread_table *tasks = &chrome->output.model->threads.table;
	const struct reader *reader = chrome->output.model->reader;
	struct map named = {};

	for (size_t i = 0; i < tasks->nr_threads; i++) {
		const struct thread *thread = tasks->threads[i];
		struct trace_lane lane = { thread->process->key.id, thread->key.id };

		if (thread->process->named_by == thread) {
			trace_name_process(chrome->output.out, lane.pid,
					   format("%s", thread->comm));
			map_get(&named, lane.pid, sizeof(uint64_t));
		}
		trace_name_lane(chrome->output.out, lane, format("%s", thread->comm));
		trace_name_lane(chrome->output.out, running_lane(thread),
				format("%s %u running", thread->comm, lane.tid));
	}
	for (size_t i = 0; i < reader->nr_clients; i++) {
		const struct client *client = reader->clients[i];

		if (client->process && !map_find(&named, client->pid))
			trace_name_process(chrome->output.out, client->pid,
					   format("%s", client->process));
	}
	map_free(&named);
}

static void add_track(struct chrome *chrome, bool is_estimate, const char *name, const char *units)
{
	struct track *track = append(chrome->tracks, chrome->nr_tracks);

	track->name = format("%s%s", is_estimate ? "~" : "", name);
	track->counter = trace_counter(track->name, units);
}

static void begin(void *context)
{
	struct chrome *chrome = context;
	struct model *model = chrome->output.model;
	const struct description *description = model->description;
	struct metrics *metrics = &model->metrics;

	metrics_load(metrics, description, &(struct metric_options) {});
	for (size_t i = 0; i < nr_event_tracks(description); i++)
		add_track(chrome, description->is_multiplexed, description->events[i].name,
			  "per second");
	for (size_t i = 0; i < metrics->nr; i++)
		add_track(chrome, description->is_multiplexed, metrics->all[i].name,
			  *metrics->all[i].units ? metrics->all[i].units : "value");
	chrome->values = zeroed(chrome->nr_tracks, sizeof(*chrome->values));
	trace_begin(chrome->output.out);
	if (model->trigger.cause)
		trace_instant(chrome->output.out, "trigger", model->trigger.text,
			      model->trigger.timestamp_ns);
}

static void end(void *context)
{
	struct chrome *chrome = context;

	for (unsigned int cpu = 0; cpu < PMUPIPE_MAX_CPUS; cpu++) {
		for (size_t i = 0; chrome->cpus[cpu] && i < chrome->nr_tracks; i++)
			end_blank(chrome, cpu, i);
		free(chrome->cpus[cpu]);
	}
	name_tasks(chrome);
	trace_end(chrome->output.out);
	for (size_t i = 0; i < chrome->nr_tracks; i++) {
		free(chrome->tracks[i].name);
		free(chrome->tracks[i].counter);
	}
	free(chrome->tracks);
	free(chrome->values);
	overlaps_free(&chrome->overlaps);
}

EXPORT_FORMAT(trace, "chrome", .summary = "spans, threads and counter tracks, for Perfetto's UI",
	      .lack = "samples, spans or counters: record without --no-pmu, or add spans",
	      .size = sizeof(struct chrome), begin,
	      { .on_reading = put_reading, put_slice, place_span, put_span, put_client_value },
	      end);
