// SPDX-License-Identifier: MIT
/* Adds one capture to its side of a comparison. */
#include "comparison.h"
#include "model/span_counts.h"
#include "model/spans.h"
#include "model/thread_totals.h"
#include "read/ending.h"
#include "util/tree.h"

/* The implementer and the part. Revisions of one core count alike. */
#define MIDR_MODEL_MASK	0xff0ffff0U
/* The changes between turns take about half a percent, which makes no estimate a partial one. */
#define NEARLY_ALL	0.98

struct reading {
	struct comparison *comparison;
	struct source *source;
	struct cpu_totals cpus;
	struct thread_totals threads;
	struct activity activity;
	int *events;		/* by measure: its index in the capture, or NO_EVENT */
	void *paths;		/* by the address of their node */
};

struct path {
	uint64_t key;
	bool is_resolved;
	struct subject *span;	/* NULL if its runs are not compared */
};

static struct path *path_of(struct reading *reading, const struct span_node *node)
{
	struct path *path = tree_get(&reading->paths, (uintptr_t)node, sizeof(*path));

	/* An inner run of a recursive span is a part of the outermost. */
	if (!path->is_resolved && !span_node_is_recursive(node))
		path->span = comparison_span(reading->comparison, node);
	path->is_resolved = true;
	return path;
}

static void add_run(void *context, const struct client *client, const struct span_run *run)
{
	struct reading *reading = context;
	struct amount *amounts;
	struct path *path;

	if (run->adopted || run->unfinished)
		return;
	path = path_of(reading, run->node);
	if (!path->span)
		return;

	amounts = path->span->amounts[reading->source->side];
	spread_add(&amounts[MEASURE_TIME].spread, run->end_ns - run->start_ns);
	for (size_t i = FIRST_EVENT_MEASURE; i < reading->comparison->nr_measures; i++) {
		int event = reading->events[i];

		if (event == NO_EVENT)
			continue;
		if (run->shares && run->shares[event].counted)
			spread_add(&amounts[i].spread, run->shares[event].total);
		else if (run->node->kind != SPAN_PLAIN && run->estimates &&
			 !isnan(run->estimates[event]))
			spread_add(&amounts[i].spread, rounded_count(run->estimates[event]));
	}
}

static struct figure exactly(uint64_t value)
{
	return (struct figure) { .counted = true, .raw = value, .total = value };
}

static void add_figure(struct amount *amount, struct figure figure, uint64_t nr_runs)
{
	if (!figure.counted)
		return;
	amount->sum += (double)figure.total;
	amount->nr_runs += nr_runs;
	amount->estimated |= figure.scaled;
	amount->partial |= figure.scaled ? figure_scaled_coverage(figure) < NEARLY_ALL :
					   figure_coverage(figure) < 1;
}

static void add_span(struct reading *reading, const struct span_tree *flat,
		     const struct span_node *node, struct subject *span)
{
	uint64_t nr_runs = node->total.outermost_runs;
	struct amount *amounts = span->amounts[reading->source->side];

	span->nr_runs[reading->source->side] += nr_runs;
	add_figure(&amounts[MEASURE_TIME], exactly(node->total.time_ns), nr_runs);
	amounts[MEASURE_TIME].self += (double)node->total.self_ns;
	for (size_t i = FIRST_EVENT_MEASURE; i < reading->comparison->nr_measures; i++) {
		int event = reading->events[i];
		struct figure figure;

		if (event == NO_EVENT)
			continue;
		figure = own_figure(flat, node, event);
		add_figure(&amounts[i], figure, nr_runs);
		amounts[i].self += (double)span_figure(flat, node, event,
						       self_view(own_view(node, event))).total;
		amounts[i].estimated |= figure.counted && own_view(node, event) == SPAN_PROCESS;
		/* Scaling and the shares of workers go to the sum, and not to one run. */
		if (figure.scaled || node->total.parts != node->total.times.count)
			amounts[i].spread = (struct spread) {};
	}
}

static void add_spans(struct reading *reading)
{
	struct source *source = reading->source;
	struct span_tree flat;

	span_tree_init(&flat, &source->capture->description);
	span_tree_flatten(&reading->activity.spans, &flat);
	for_each_span_node(node, &flat) {
		struct subject *span = NULL;

		if (node->total.outermost_runs)
			span = comparison_span(reading->comparison, node);
		if (span)
			add_span(reading, &flat, node, span);
		source->has_spans |= span && span->is_wanted;
	}
	span_tree_free(&flat);
}

/* A span that is open in a program that still runs only shows where the capture ended. */
static void add_unfinished(struct reading *reading)
{
	const struct unfinished_span *last = NULL;
	struct source *source = reading->source;

	for (size_t i = 0; i < reading->activity.nr_unfinished; i++) {
		const struct unfinished_span *span = &reading->activity.unfinished[i];
		enum fate fate = ending_fate(&source->capture->description, span->client->peer.pid);

		source->nr_unended_layers += fate == FATE_UNKNOWN && span->on_timeline;
		source->nr_abandoned += fate == FATE_EXITED;
		if (fate == FATE_EXITED && (!last || span->start_ns >= last->start_ns))
			last = span;
	}
	source->last_abandoned = last ? checked(strdup(last->node->name)) : NULL;
}

static void add_nestings(struct reading *reading)
{
	struct comparison *comparison = reading->comparison;

	for_each_span_node(node, &reading->activity.spans) {
		const struct span_node *parent = node->parent;

		if (!node->total.times.count || comparison->no_spans)
			continue;
		while (parent->parent && !parent->total.times.count)
			parent = parent->parent;
		*append(comparison->nestings, comparison->nr_nestings) = (struct nesting) {
			comparison_span(comparison, node),
			parent->parent ? comparison_span(comparison, parent) : NULL,
		};
	}
}

static void add_total(struct amount *amount, struct figure figure)
{
	add_figure(amount, figure, 1);
	if (figure.counted)
		spread_add(&amount->spread, figure.total);
}

/* What spans cost depends on the way in which they were counted, and so on the machine. */
static struct figure programs_own(const struct reading *reading, int event)
{
	struct figure figure = work_figure(reading->cpus.description, &reading->threads.target,
					   event);

	if (!figure.scaled)
		figure.total -= MIN(figure.total, reading->activity.spans.overheads[event]);
	return figure;
}

static void add_totals(struct reading *reading, struct subject *totals)
{
	const struct description *description = reading->cpus.description;
	struct amount *amounts = totals->amounts[reading->source->side];
	const struct work *program = &reading->threads.target;
	bool of_program = reading->source->scope == SCOPE_PROGRAM;

	totals->nr_runs[reading->source->side]++;
	add_total(&amounts[MEASURE_TIME], exactly(reading->cpus.end_ns - reading->cpus.start_ns));
	if (of_program)
		add_total(&amounts[MEASURE_CPU_TIME], exactly(program->total->time_ns));
	for (size_t i = FIRST_EVENT_MEASURE; i < reading->comparison->nr_measures; i++) {
		int event = reading->events[i];

		if (event != NO_EVENT && (size_t)event < description->nr_events)
			add_total(&amounts[i], of_program ?
				  programs_own(reading, event) :
				  cpu_totals_figure(&reading->cpus, NULL, event));
	}
}

/* Without the program's own totals, there is still the time that it ran for. */
static void add_whole(struct reading *reading)
{
	const struct description *description = reading->cpus.description;
	struct subject *whole = &reading->comparison->whole;
	uint64_t time_ns = ending_of(description).elapsed_ns ?:
			   reading->activity.clock.raw_ns - description->first_clock.raw_ns;
	enum side side = reading->source->side;

	if (reading->source->scope == SCOPE_PROGRAM) {
		add_totals(reading, whole);
		return;
	}
	whole->nr_runs[side]++;
	if (time_ns)
		add_total(&whole->amounts[side][MEASURE_TIME], exactly(time_ns));
}

static double time_on_cores(const struct reading *reading, size_t type)
{
	const struct usage *usage = work_on_cores(&reading->threads.target, type);
	double time_ns = 0;

	if (reading->source->scope == SCOPE_PROGRAM)
		return usage ? (double)usage->time_ns : 0;
	for_each_cpu_total(total, &reading->cpus)
		if (description_core_type(reading->cpus.description, total->cpu) == type)
			time_ns += (double)total->sampled_ns;
	return time_ns;
}

static void find_cores(const struct reading *reading)
{
	const struct description *description = reading->cpus.description;
	struct source *source = reading->source;
	double whole_ns = 0;

	for (size_t type = 0; type < description->nr_cores; type++) {
		const struct capture_cores *cores = &description->cores[type];
		double time_ns = time_on_cores(reading, type);

		whole_ns += time_ns;
		if (time_ns)
			*append(source->cores, source->nr_cores) = (struct core_share) {
				format("%s (%#x)", cores->pmu, cores->midr & MIDR_MODEL_MASK),
				time_ns, cores,
			};
	}
	for (size_t i = 0; i < source->nr_cores; i++)
		source->cores[i].share /= whole_ns;
}

static void find_scope(const struct reading *reading)
{
	const struct description *description = reading->cpus.description;
	struct source *source = reading->source;

	if (reading->threads.target_pid && reading->threads.runs.has_switches)
		source->scope = SCOPE_PROGRAM;
	else if (reading->cpus.end_ns)
		source->scope = SCOPE_CPUS;
	source->is_empty = source->scope == SCOPE_PROGRAM &&
			   !reading->threads.target.total->time_ns;
	source->lost_switches = reading->threads.runs.lost_records;

	for_each_cpu_total(total, &reading->cpus)
		pmupipe_cpus_add(&source->cpus, total->cpu);
	source->has_all_cpus = true;
	for (size_t type = 0; type < description->nr_cores; type++)
		for (size_t i = 0; i < sizeof(source->cpus.bits); i++)
			if (description->cores[type].cpus.bits[i] & ~source->cpus.bits[i])
				source->has_all_cpus = false;
}

static void find_events(struct reading *reading)
{
	const struct span_tree *spans = &reading->activity.spans;
	struct comparison *comparison = reading->comparison;

	reading->events = zeroed(comparison->nr_measures, sizeof(*reading->events));
	for (size_t i = FIRST_EVENT_MEASURE; i < comparison->nr_measures; i++) {
		struct measure *measure = &comparison->measures[i];

		reading->events[i] = measure_event(measure, spans->events, spans->nr_events);
		if (reading->events[i] == NO_EVENT && !measure->absent_from)
			measure->absent_from = reading->source->path;
	}
}

void source_read(struct source *source, struct comparison *comparison)
{
	const struct description *description = &source->capture->description;
	struct reading reading = { comparison, source };
	struct item item;

	cpu_totals_init(&reading.cpus, description);
	thread_totals_init(&reading.threads, description);
	activity_init(&reading.activity, source->capture);
	reading.activity.observer = (struct activity_observer) { add_run, .context = &reading };
	find_events(&reading);

	while (capture_next(source->capture, &item)) {
		cpu_totals_add(&reading.cpus, &item);
		thread_totals_add(&reading.threads, &item);
		activity_add(&reading.activity, &item);
	}
	thread_totals_finish(&reading.threads, recorded_target(description));
	activity_finish(&reading.activity);

	find_scope(&reading);
	find_cores(&reading);
	add_spans(&reading);
	add_unfinished(&reading);
	source->losses = activity_losses(&reading.activity);
	if (source->side == SIDE_B)
		add_nestings(&reading);
	add_whole(&reading);
	if (source->scope != SCOPE_NONE && !comparison->nr_patterns)
		add_totals(&reading, &comparison->totals);

	tdestroy(reading.paths, free);
	free(reading.events);
	activity_free(&reading.activity);
	thread_totals_free(&reading.threads);
	cpu_totals_free(&reading.cpus);
}
