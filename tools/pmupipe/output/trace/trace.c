// SPDX-License-Identifier: MIT
/* A trace for Perfetto's UI. Each CPU is a process of its own there, to hold its counter tracks. */
#include <inttypes.h>
#include <math.h>

#include "events.h"
#include "model/timeline.h"
#include "output/export.h"
#include "read/trigger.h"
#include "util/memory.h"
#include "util/tree.h"

/* Linux has no ids from here on, so made-up ones meet no real one. */
#define MAX_TASK_ID	(1U << 22)
#define RUNNING_LANES	(1 * MAX_TASK_ID)
#define CPU_LANES	(2 * MAX_TASK_ID)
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
	FILE *out;
	struct course course;
	struct metrics metrics;
	struct track *tracks;
	struct track_value *values;
	size_t nr_tracks;
	uint64_t nr_detached;
	bool has_events;
	struct cpu_state *cpus[PMUPIPE_MAX_CPUS];
};

static struct trace_lane cpu_lane(unsigned int cpu, size_t lane)
{
	uint32_t pid = CPU_LANES + cpu * LANES_PER_CPU;

	return (struct trace_lane) { pid, pid + lane };
}

/* Beside the lane of its spans, with which its stints do not nest. */
static struct trace_lane running_lane(const struct thread *thread)
{
	return (struct trace_lane) { thread->process->key.id, RUNNING_LANES + thread->key.id };
}

static struct cpu_state *state_of(struct chrome *chrome, unsigned int cpu)
{
	chrome->has_events = true;
	if (!chrome->cpus[cpu]) {
		chrome->cpus[cpu] = zeroed(1, sizeof(struct cpu_state) +
					      chrome->nr_tracks * sizeof(struct blank));
		trace_name_process(chrome->out, cpu_lane(cpu, 0).pid, format("CPU %u", cpu));
		trace_name_lane(chrome->out, cpu_lane(cpu, LANE_THREADS), format("threads"));
	}
	return chrome->cpus[cpu];
}

static void put_gap(struct chrome *chrome, unsigned int cpu, const char *name, uint64_t start_ns,
		    uint64_t end_ns)
{
	if (!chrome->cpus[cpu]->has_gaps)
		trace_name_lane(chrome->out, cpu_lane(cpu, LANE_GAPS), format("gaps"));
	chrome->cpus[cpu]->has_gaps = true;
	trace_slice(chrome->out, cpu_lane(cpu, LANE_GAPS), "gap", name, start_ns, end_ns, NULL);
}

static void end_blank(struct chrome *chrome, unsigned int cpu, size_t track)
{
	struct trace_lane lane = cpu_lane(cpu, LANE_FIRST_TRACK + track);
	struct blank *blank = &chrome->cpus[cpu]->blanks[track];

	if (!blank->is_open)
		return;
	if (!blank->is_named)
		trace_name_lane(chrome->out, lane, format("no %s", chrome->tracks[track].name));
	trace_slice(chrome->out, lane, "gap",
		    track < chrome->course.nr_events ? "not counted" : "not available",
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
	course_evaluate(&chrome->course, reading, chrome->values, chrome->nr_tracks);
	for (size_t i = 0; i < chrome->nr_tracks; i++) {
		struct blank *blank = &cpu->blanks[i];

		if (!isnan(chrome->values[i].value)) {
			end_blank(chrome, reading->cpu, i);
			trace_value(chrome->out, cpu_lane(reading->cpu, 0).pid,
				    chrome->tracks[i].counter, reading->start_ns,
				    chrome->values[i].value);
		} else if (!blank->is_open || reading->start_ns < blank->since_ns) {
			blank->is_open = true;
			blank->since_ns = reading->start_ns;
		}
	}
	cpu->end_ns = reading->end_ns;
}

static json_t *describe_stint(const struct stint *stint)
{
	static const char *const departures[] = { NULL, "preempted", "futex", "blocked", "other" };

	return json_pack("{s:I,s:s*}", "tid", (json_int_t)stint->thread->key.id, "left",
			 stint->departure < ARRAY_SIZE(departures) ? departures[stint->departure] :
								     NULL);
}

static void put_stint(void *context, const struct stint *stint)
{
	struct chrome *chrome = context;
	char *where = format("CPU %u", stint->cpu);

	state_of(chrome, stint->cpu);
	trace_slice(chrome->out, cpu_lane(stint->cpu, LANE_THREADS), "thread",
		    *stint->thread->comm ? stint->thread->comm : "?", stint->start_ns,
		    stint->end_ns, describe_stint(stint));
	trace_slice(chrome->out, running_lane(stint->thread), "running", where, stint->start_ns,
		    stint->end_ns, describe_stint(stint));
	free(where);
}

/* As in the report: a span counts for itself, and a layer gets its process's counts. */
static void add_count(json_t *args, const struct span_tree *spans, const struct span_run *run,
		      size_t event)
{
	bool is_own = run->shares && run->shares[event].counted;
	struct figure figure = {};
	char *key;

	if (is_own)
		figure = span_tree_figure(spans, run->shares[event].total, run->pools[SPAN_TOTAL],
					  event);
	else if (run->node->kind != SPAN_PLAIN && run->estimates && !isnan(run->estimates[event]))
		figure = span_tree_figure(spans, rounded_count(run->estimates[event]),
					  run->pools[SPAN_PROCESS], event);
	if (!figure.counted)
		return;
	key = format("%s%s", figure.scaled || !is_own ? "~" : "", spans->events[event].name);
	json_object_set_new(args, key, json_integer((json_int_t)(figure.total & INT64_MAX)));
	free(key);
}

static void put_span(void *context, const struct client *client, const struct span_run *run)
{
	struct chrome *chrome = context;
	const struct span_tree *spans = &chrome->course.activity.spans;
	/* Some runtimes name a thread by an address, and readers take 31 bits. */
	struct trace_lane lane = { client->peer.pid, run->thread % INT32_MAX };
	json_t *args = json_pack("{s:s*}", "backend", run->node->backend);

	for (size_t i = 0; i < spans->nr_events; i++)
		add_count(args, spans, run, i);
	if (run->unfinished)
		json_object_set_new(args, "unfinished", json_true());
	if (run->detached)
		trace_async_slice(chrome->out, lane, span_run_kind_name(run), run->node->name,
				  run->start_ns, run->end_ns, args, ++chrome->nr_detached);
	else
		trace_slice(chrome->out, lane, span_run_kind_name(run), run->node->name,
			    run->start_ns, run->end_ns, args);
	chrome->has_events = true;
}

static void put_client_value(void *context, const struct client *client, uint64_t timestamp_ns,
			     const struct counter_core *core)
{
	const struct counter *counter = core->counter;
	double value = core->last * counter->multiplier;
	struct chrome *chrome = context;
	char *name, *track;

	if (!isfinite(value))
		return;
	name = counter->nr_cores > 1 ?
	       format("%s, core %td", counter->name, core - counter->cores) :
	       format("%s", counter->name);
	track = trace_counter(name, counter->units && *counter->units ? counter->units : "value");
	trace_value(chrome->out, client->peer.pid, track, timestamp_ns, value);
	chrome->has_events = true;
	free(track);
	free(name);
}

/* A thread's name is its last, which is known only now. */
static void name_tasks(struct chrome *chrome)
{
	const struct activity *activity = &chrome->course.activity;
	const struct tasks *tasks = &chrome->course.tasks;
	void *named = NULL;

	for (size_t i = 0; i < tasks->nr_threads; i++) {
		const struct thread *thread = tasks->threads[i];
		struct trace_lane lane = { thread->process->key.id, thread->key.id };

		if (thread->process->named_by == thread) {
			trace_name_process(chrome->out, lane.pid, format("%s", thread->comm));
			tree_get(&named, lane.pid, sizeof(uint64_t));
		}
		trace_name_lane(chrome->out, lane, format("%s", thread->comm));
		trace_name_lane(chrome->out, running_lane(thread),
				format("%s %u running", thread->comm, lane.tid));
	}
	for (size_t i = 0; i < activity->nr_clients; i++) {
		const struct client *client = activity->clients[i];

		if (client->process && !tree_find(named, client->peer.pid))
			trace_name_process(chrome->out, client->peer.pid,
					   format("%s", client->process));
	}
	tdestroy(named, free);
}

static void add_track(struct chrome *chrome, bool is_estimate, const char *name, const char *units)
{
	struct track *track = append(chrome->tracks, chrome->nr_tracks);

	track->name = format("%s%s", is_estimate ? "~" : "", name);
	track->counter = trace_counter(track->name, units);
}

static void choose_tracks(struct chrome *chrome, struct capture *capture)
{
	const struct span_tree *spans = &chrome->course.activity.spans;
	bool in_turns = capture_is_multiplexed(capture);

	metrics_load(&chrome->metrics, &capture->description, spans->events, spans->nr_events,
		     &(struct metric_options) {});
	for (size_t i = 0; i < chrome->course.nr_events; i++)
		add_track(chrome, in_turns, spans->events[i].name, "per second");
	for (size_t i = 0; i < chrome->metrics.nr; i++)
		add_track(chrome, in_turns, chrome->metrics.all[i].name,
			  *chrome->metrics.all[i].units ? chrome->metrics.all[i].units : "value");
	chrome->values = zeroed(chrome->nr_tracks, sizeof(*chrome->values));
}

static void put_trigger(FILE *out, const struct description *description)
{
	struct trigger trigger;

	if (!trigger_load(&trigger, description))
		return;
	trace_instant(out, "trigger", trigger.text, trigger.timestamp_ns);
	trigger_free(&trigger);
}

static void free_chrome(struct chrome *chrome)
{
	for (unsigned int cpu = 0; cpu < PMUPIPE_MAX_CPUS; cpu++)
		free(chrome->cpus[cpu]);
	for (size_t i = 0; i < chrome->nr_tracks; i++) {
		free(chrome->tracks[i].name);
		free(chrome->tracks[i].counter);
	}
	free(chrome->tracks);
	free(chrome->values);
	metrics_free(&chrome->metrics);
	course_free(&chrome->course);
}

bool export_chrome(struct capture *capture, FILE *out)
{
	struct chrome chrome = { out };

	course_init(&chrome.course, capture, NULL);
	choose_tracks(&chrome, capture);
	trace_begin(out);
	put_trigger(out, &capture->description);
	course_follow(&chrome.course, &chrome.metrics, (struct course_observer) {
		put_reading, put_stint, { put_span, put_client_value, &chrome },
	});
	for (unsigned int cpu = 0; cpu < PMUPIPE_MAX_CPUS; cpu++)
		for (size_t i = 0; chrome.cpus[cpu] && i < chrome.nr_tracks; i++)
			end_blank(&chrome, cpu, i);
	name_tasks(&chrome);
	trace_end(out);
	free_chrome(&chrome);
	return chrome.has_events;
}
