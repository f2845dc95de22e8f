// SPDX-License-Identifier: MIT
/* Adds one capture to its side of a comparison. */
#include "comparison.h"
#include "read/ending.h"

/* The implementer and the part. Revisions of one core count alike. */
#define MIDR_MODEL_MASK	0xff0ffff0U

struct loading {
	struct comparison *comparison;
	struct input *input;
	struct model *model;
	int *events;		/* by measure: its index in the capture, or NO_EVENT */
	struct path {
		bool is_resolved;
		struct subject *span;	/* NULL if its runs are not compared */
	} *paths;		/* by their index */
};

static void add_run(void *context, const struct span_run *run)
{
	const struct span *span = run->span;
	struct loading *loading = context;
	struct path *path = &loading->paths[span->path->index];
	struct amount *amounts;

	if (span->flags & (SPAN_ADOPTED | SPAN_UNFINISHED))
		return;
	/* An inner run of a recursive span is a part of the outermost. */
	if (!path->is_resolved && !span_node_is_recursive(run->node) &&
	    !span_is_of_operators(run->node))
		path->span = comparison_span(loading->comparison, run->node);
	path->is_resolved = true;
	if (!path->span)
		return;

	amounts = path->span->amounts[loading->input->side];
	spread_add(&amounts[MEASURE_TIME].spread, span->end_ns - span->start_ns);
	for (size_t i = FIRST_EVENT_MEASURE; i < loading->comparison->nr_measures; i++) {
		int event = loading->events[i];
		struct scaled_count count = {};

		if (event != NO_EVENT)
			count = span_run_count(&loading->model->spans, run, event,
					       own_view(run->node, event));
		if (count.counted)
			spread_add(&amounts[i].spread, count.raw);
	}
}

static struct scaled_count exactly(uint64_t value)
{
	return (struct scaled_count) { .counted = true, .raw = value, .total = value };
}

static void add_count(struct amount *amount, struct scaled_count count, uint64_t nr_runs)
{
	if (!count.counted)
		return;
	amount->sum += (double)count.total;
	amount->nr_runs += nr_runs;
	amount->quality = MAX(amount->quality, count_quality(count));
}

static void add_span(struct loading *loading, const struct span_tree *flat,
		     const struct span_node *node, struct subject *span)
{
	uint64_t nr_runs = node->total.outermost_runs;
	struct amount *amounts = span->amounts[loading->input->side];

	span->nr_runs[loading->input->side] += nr_runs;
	add_count(&amounts[MEASURE_TIME], exactly(node->total.time_ns), nr_runs);
	amounts[MEASURE_TIME].self += (double)node->total.self_ns;
	for (size_t i = FIRST_EVENT_MEASURE; i < loading->comparison->nr_measures; i++) {
		int event = loading->events[i];
		struct scaled_count count;

		if (event == NO_EVENT)
			continue;
		count = own_count(flat, node, event);
		add_count(&amounts[i], count, nr_runs);
		amounts[i].self += (double)span_count(flat, node, event,
						       self_view(own_view(node, event))).total;
		if (count.counted && own_view(node, event) == SPAN_PROCESS)
			amounts[i].quality = MAX(amounts[i].quality, QUALITY_ESTIMATED);
		/* Scaling and the shares of workers go to the sum, and not to one run. */
		if (count.scaled || node->total.parts != node->total.times.count)
			amounts[i].spread = (struct spread) {};
	}
}

/* @sum is what is compared of @node. */
static void add_subject(struct loading *loading, const struct span_node *node,
			const struct span_node *sum)
{
	struct subject *span = NULL;

	if (sum->total.outermost_runs)
		span = comparison_span(loading->comparison, node);
	if (span)
		add_span(loading, &loading->model->spans, sum, span);
	loading->input->has_spans |= span && span->is_wanted;
}

/* An operator has what its nodes did themselves. Their runs differ, so it has no spread. */
static void add_spans(struct loading *loading)
{
	const struct span_tree *spans = &loading->model->spans;
	struct span_tree selves = { spans->events, spans->nr_events, spans->nr_pools };

	for_each_span_node(node, &loading->model->flat_spans)
		if (!span_is_of_operators(node))
			add_subject(loading, node, node);
	for_each_span_node(node, spans) {
		struct span_node *self;

		if (!span_is_of_operators(node))
			continue;
		self = span_tree_add_group(&selves, (struct span_node) { .kind = node->kind });
		span_node_merge_self(spans, self, node);
		add_subject(loading, node, self);
	}
	span_tree_free(&selves);
}

/* A span that is open in a program that still runs only shows where the capture ended. */
static void add_unfinished(struct loading *loading)
{
	const struct unfinished_span *last = NULL;
	struct input *input = loading->input;

	for (size_t i = 0; i < loading->model->nr_unfinished; i++) {
		const struct unfinished_span *span = &loading->model->unfinished[i];
		enum fate fate = ending_fate(&input->reader->description, span->client->pid);

		input->nr_unended_layers += fate == FATE_UNKNOWN && span->on_timeline;
		input->nr_abandoned += fate == FATE_EXITED;
		if (fate == FATE_EXITED && (!last || span->start_ns >= last->start_ns))
			last = span;
	}
	input->last_abandoned = last ? last->node->name : NULL;
}

static void add_nestings(struct loading *loading)
{
	struct comparison *comparison = loading->comparison;

	for_each_span_node(node, &loading->model->spans) {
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

static void add_total(struct amount *amount, struct scaled_count count)
{
	add_count(amount, count, 1);
	if (count.counted)
		spread_add(&amount->spread, count.total);
}

/* What spans cost depends on the way in which they were counted, and so on the machine. */
static struct scaled_count programs_own(const struct loading *loading, int event)
{
	struct scaled_count count = work_count(loading->model->description,
					       &loading->model->threads.target, event);

	if (!count.scaled)
		count.total -= MIN(count.total, loading->input->reader->span_overheads[event]);
	return count;
}

static void add_totals(struct loading *loading, struct subject *totals)
{
	const struct description *description = loading->model->description;
	struct amount *amounts = totals->amounts[loading->input->side];
	const struct work *program = &loading->model->threads.target;
	bool of_program = loading->input->scope == SCOPE_PROGRAM;

	totals->nr_runs[loading->input->side]++;
	add_total(&amounts[MEASURE_TIME],
		  exactly(loading->model->cpus.end_ns - loading->model->cpus.start_ns));
	if (of_program)
		add_total(&amounts[MEASURE_CPU_TIME], exactly(program->total->time_ns));
	for (size_t i = FIRST_EVENT_MEASURE; i < loading->comparison->nr_measures; i++) {
		int event = loading->events[i];

		if (event != NO_EVENT && (size_t)event < description->nr_events)
			add_total(&amounts[i], of_program ?
				  programs_own(loading, event) :
				  cpu_totals_count(&loading->model->cpus, NULL, event));
	}
}

/* Without the program's own totals, there is still the time that it ran for. */
static void add_whole(struct loading *loading)
{
	const struct description *description = loading->model->description;
	struct subject *whole = &loading->comparison->whole;
	uint64_t time_ns = ending_of(description).elapsed_ns ?:
			   description->end_ns - description->start_ns;
	enum side side = loading->input->side;

	if (loading->input->scope == SCOPE_PROGRAM) {
		add_totals(loading, whole);
		return;
	}
	whole->nr_runs[side]++;
	if (time_ns)
		add_total(&whole->amounts[side][MEASURE_TIME], exactly(time_ns));
}

static double time_on_cores(const struct loading *loading, size_t type)
{
	const struct usage *usage = work_on_cores(&loading->model->threads.target, type);

	if (loading->input->scope == SCOPE_PROGRAM)
		return usage ? (double)usage->time_ns : 0;
	return (double)cpu_totals_time_ns(&loading->model->cpus, type);
}

static void find_cores(const struct loading *loading)
{
	const struct description *description = loading->model->description;
	struct input *input = loading->input;
	double whole_ns = 0;

	for (size_t type = 0; type < description->nr_cores; type++) {
		const struct capture_cores *cores = &description->cores[type];
		double time_ns = time_on_cores(loading, type);

		whole_ns += time_ns;
		if (time_ns)
			*append(input->cores, input->nr_cores) = (struct core_share) {
				format("%s (%#x)", cores->pmu, cores->midr & MIDR_MODEL_MASK),
				time_ns, cores,
			};
	}
	for (size_t i = 0; i < input->nr_cores; i++)
		input->cores[i].share /= whole_ns;
}

static void find_scope(const struct loading *loading)
{
	const struct description *description = loading->model->description;
	struct input *input = loading->input;

	if (has_target(&loading->model->threads) && description->has_switches)
		input->scope = SCOPE_PROGRAM;
	else if (loading->model->cpus.end_ns)
		input->scope = SCOPE_CPUS;
	input->is_empty = input->scope == SCOPE_PROGRAM &&
			   !loading->model->threads.target.total->time_ns;
	input->lost_switches = loading->model->cpus.lost_switches;

	for_each_cpu_total(total, &loading->model->cpus)
		pmupipe_cpus_add(&input->cpus, total->cpu);
	input->has_all_cpus = input->reader->has_all_cpus;
}

static void find_events(struct loading *loading)
{
	const struct span_tree *spans = &loading->model->spans;
	struct comparison *comparison = loading->comparison;

	loading->events = zeroed(comparison->nr_measures, sizeof(*loading->events));
	for (size_t i = FIRST_EVENT_MEASURE; i < comparison->nr_measures; i++) {
		struct measure *measure = &comparison->measures[i];

		loading->events[i] = measure_event(measure, spans->events, spans->nr_events);
		if (loading->events[i] == NO_EVENT && !measure->absent_from)
			measure->absent_from = loading->input->path;
	}
}

void input_read(struct input *input, struct comparison *comparison)
{
	const struct filter filter = { .skip = comparison->skip };
	struct loading loading = {
		comparison, input, model_new(input->reader, &filter, NULL),
		.paths = zeroed(input->reader->nr_paths, sizeof(*loading.paths)),
	};

	find_events(&loading);
	model_load(loading.model, &(struct observer) { .on_span = add_run }, &loading);
	find_scope(&loading);
	find_cores(&loading);
	add_spans(&loading);
	add_unfinished(&loading);
	input->losses = losses_of(input->reader);
	if (input->side == SIDE_B)
		add_nestings(&loading);
	add_whole(&loading);
	if (input->scope != SCOPE_NONE && !comparison->nr_patterns)
		add_totals(&loading, &comparison->totals);
	for (size_t i = 0; !comparison->nr_patterns && i < loading.model->functions.nr; i++)
		comparison_add_function(comparison, input->side, loading.model->functions.all[i],
					loading.events, input->reader->description.nr_events);

	free(loading.paths);
	free(loading.events);
	model_free(loading.model);
}
