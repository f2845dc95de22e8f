// SPDX-License-Identifier: MIT
#include "model.h"
#include "spans.h"
#include "warm_up.h"

/* One reading of the records. */
struct pass {
	struct model *model;
	const struct filter *filter;
	bool fills;		/* the model: it is no replay */
	bool finds_stalls;
	struct observer observer;
	void *context;
	struct span_estimates estimates;
	struct timeline timeline;
	struct warm_up warm_up;
};

static pid_t *noted_ids(const struct description *description, const char *key)
{
	const char *text;
	pid_t *ids = NULL;
	size_t next = 0;

	for (int i = 0; i < MAX_TARGETS && (text = description_next_note(description, key, &next));
	     i++) {
		long id = strtol(text, NULL, 10);

		if (id > 0 && id <= INT32_MAX)
			pid_list_add(&ids, (pid_t)id);
	}
	return ids;
}

static void find_target(struct thread_totals *threads, const struct description *description)
{
	threads->target_cgroup = description_note(description, CGROUP_NOTE);
	threads->shows_all = description_note(description, ALL_PROCESSES_NOTE);
	if (threads->target_cgroup)
		return;
	threads->target_pids = noted_ids(description, TARGET_NOTE);
	threads->target_tids = noted_ids(description, TARGET_THREAD_NOTE);
}

struct model *model_new(struct reader *reader, const struct filter *filter,
			const struct metric_options *metrics)
{
	static const struct filter everything;
	const struct description *description = &reader->description;
	struct model *model = zeroed(1, sizeof(*model));

	model->reader = reader;
	model->description = description;
	model->filter = filter ?: &everything;
	model->trigger = trigger_from_note(description_note(description, TRIGGER_NOTE));
	model->cpus.description = description;
	model->threads.description = description;
	if (!model->filter->thread)
		find_target(&model->threads, description);
	model->delayed_until_ns = description_number(description, DELAYED_UNTIL_NOTE, INT64_MAX, 0);
	model->calls.description = description;
	model->cgroups.description = description;
	model->states.filter = model->filter;
	model->states.has_all_cpus = reader->has_all_cpus;
	slow_runs_init(&model->slow_runs, reader);
	if (metrics)
		metrics_load(&model->metrics, description, metrics);
	rates_init(&model->rates, description);
	stalls_init(&model->stalls, description);
	span_tree_init(&model->spans, reader);
	return model;
}

void model_free(struct model *model)
{
	findings_free(&model->findings);
	trigger_free(&model->trigger);
	stalls_free(&model->stalls);
	metrics_free(&model->metrics);
	rates_free(&model->rates);
	slow_runs_free(&model->slow_runs);
	cgroup_totals_free(&model->cgroups);
	functions_free(&model->functions);
	call_tree_clear(&model->calls);
	cpu_totals_free(&model->cpus);
	thread_totals_clear(&model->threads, false);
	thread_totals_set_target(&model->threads, NULL, NULL);
	thread_table_free(&model->threads.table);
	operators_free(&model->operators);
	span_tree_free(&model->flat_spans);
	span_tree_free(&model->spans);
	free(model->unfinished);
	free(model);
}

static void add_cpu(void *context, unsigned int cpu, uint64_t period_ns)
{
	struct pass *pass = context;

	pass->estimates.period_ns = MAX(pass->estimates.period_ns, period_ns);
	if (pass->fills && filter_admits_cpu(pass->filter, cpu))
		cpu_totals_add_cpu(&pass->model->cpus, cpu, period_ns);
}

static bool has_triggered(const struct trigger *trigger, const struct slice *slice)
{
	if (trigger->tid)
		return slice->owner.tid == trigger->tid && slice->start_ns <= trigger->timestamp_ns;
	return (int)slice->cpu == trigger->cpu && slice->start_ns < trigger->timestamp_ns &&
	       trigger->timestamp_ns <= slice->end_ns;
}

static void add_slice(void *context, const struct slice *slice)
{
	struct pass *pass = context;
	struct model *model = pass->model;
	struct thread *thread;
	bool is_wanted;

	if (pass->estimates.is_needed)
		interpolation_add(&pass->estimates.interpolation, slice);
	thread = thread_table_owner(&model->threads.table, slice);
	if (pass->finds_stalls && model->description->has_states)
		states_add_slice(&model->states, slice, thread);
	if (!filter_admits_sample(pass->filter, slice->cpu, slice->sample_start_ns))
		return;
	is_wanted = filter_admits_thread(pass->filter, slice->owner.pid, slice->owner.tid) &&
		    is_wanted_thread(&model->threads, slice->owner.tid);
	if (pass->fills) {
		cpu_totals_add_slice(&model->cpus, slice);
		thread_totals_add(&model->threads, slice, is_wanted ? thread : NULL);
	}
	if (pass->finds_stalls) {
		rates_add(&model->rates, slice, is_wanted);
		if (thread && thread->has_moved && is_wanted)
			cgroup_totals_add_moved(&model->cgroups, thread, slice);
		off_cpu_add_slice(&model->stalls, slice, thread);
		/* perf events keep no account of their ticks, and no count for each. */
		if (!model->description->is_from_perf)
			on_cpu_add_slice(&model->stalls, slice, thread);
		if (model->trigger.cause && has_triggered(&model->trigger, slice))
			model->triggering = thread;
	}
	if (pass->observer.on_reading)
		timeline_add_slice(&pass->timeline, slice, thread, is_wanted);
	if (pass->observer.on_slice)
		pass->observer.on_slice(pass->context, slice, thread);
}

static void add_call(struct pass *pass, const struct sample *sample, bool is_admitted)
{
	struct model *model = pass->model;
	const struct filter *filter = model->filter;
	struct thread *thread = model->threads.table.running[sample->cpu];
	bool is_in_span;

	if (!thread || thread->key.id != sample->owner.tid)
		thread = thread_table_find(&model->threads.table, sample->owner.pid,
					   sample->owner.tid);
	if (!thread)
		return;
	if (pass->fills)
		slow_runs_add_sample(sample, thread);
	if (!is_admitted || !filter_admits_thread(filter, sample->owner.pid, sample->owner.tid))
		return;
	is_in_span = !filter->span || thread->nr_wanted_spans || thread->process->nr_wanted_layers;
	if (pass->fills)
		call_tree_add(&model->calls, sample, thread, is_in_span);
	if (pass->observer.on_call && is_in_span)
		pass->observer.on_call(pass->context, sample, thread);
}

static void add_sample(void *context, const struct sample *sample)
{
	struct pass *pass = context;
	bool is_admitted = filter_admits_sample(pass->filter, sample->cpu, sample->start_ns);

	if (pass->fills && is_admitted)
		cpu_totals_add_sample(&pass->model->cpus, sample);
	if (sample->depth && (pass->fills || pass->observer.on_call))
		add_call(pass, sample, is_admitted);
	if (pass->finds_stalls)
		on_cpu_add_sample(&pass->model->stalls, sample, is_admitted);
	if (pass->observer.on_reading)
		timeline_add_sample(&pass->timeline, sample);
	if (pass->observer.on_sample && is_admitted)
		pass->observer.on_sample(pass->context, sample);
}

static void add_task(void *context, const struct task *task)
{
	struct pass *pass = context;
	struct model *model = pass->model;
	struct thread *thread = thread_table_add(&model->threads.table, task);
	const char *target = model->threads.target_cgroup;

	if (!pass->finds_stalls || !task->cgroup)
		return;
	if (task->forked_ns)
		states_add_birth(thread, task->forked_ns);
	cgroup_totals_place(&model->cgroups, thread, task->cgroup);
	thread->process->in_target |= target && cgroup_is_within(task->cgroup, target);
}

static void add_faults(void *context, const struct faults *faults)
{
	struct pass *pass = context;
	struct thread *thread = thread_table_find(&pass->model->threads.table, faults->owner.pid,
						  faults->owner.tid);

	if (!thread || !pass->fills ||
	    !filter_admits_sample(pass->filter, faults->cpu, faults->end_ns))
		return;
	thread->minor_faults += faults->minor;
	thread->major_faults += faults->major;
}

static void add_gap(void *context, const struct gap *gap)
{
	struct pass *pass = context;

	if (pass->fills && filter_admits_sample(pass->filter, gap->cpu, gap->end_ns))
		cpu_totals_add_gap(&pass->model->cpus, gap);
	if (pass->finds_stalls)
		on_cpu_add_gap(&pass->model->stalls, gap);
	if (pass->observer.on_reading)
		timeline_add_gap(&pass->timeline, gap);
}

/* Under --span, functions count while one is open. A layer's work is that of its whole process. */
static void count_open(struct model *model, const struct span *span, int change)
{
	bool is_layer = span_kind_is_estimated(span->path->kind);
	uint32_t pid = span->client->pid;
	struct thread *thread = thread_table_find(&model->threads.table, pid,
						  is_layer ? pid : span->thread);
	unsigned int *nr;

	if (!thread || span->flags & SPAN_DETACHED)
		return;
	nr = is_layer ? &thread->process->nr_wanted_layers : &thread->nr_wanted_spans;
	if (change > 0 || *nr)
		*nr += change;
}

static void begin_run(struct model *model, const struct span *span)
{
	const struct description *description = model->description;
	struct run_mark *mark = span_run_mark(span);

	span_tree_begin(&model->spans, span);
	if (mark && description->has_states && !(span->flags & SPAN_DETACHED))
		slow_runs_begin(mark, thread_table_find(&model->threads.table, span->client->pid,
							span->thread), description->has_ips);
}

static void end_run(struct model *model, const struct span_run *run)
{
	slow_runs_end(&model->slow_runs, &model->spans, run, span_run_mark(run->span));
	span_tree_add(&model->spans, run);
}

/* One that is filtered out still takes its share out of its parent's. */
static void begin_span(void *context, struct span *span)
{
	struct pass *pass = context;

	span_estimates_begin(&pass->estimates, span);
	span->is_warm_up = span->start_ns < pass->model->delayed_until_ns ||
			   warm_up_has(&pass->warm_up, span) ||
			   !is_wanted_thread(&pass->model->threads, span->thread);
	if (!filter_admits_span(pass->filter, span))
		return;
	if (pass->fills)
		begin_run(pass->model, span);
	if (pass->filter->span)
		count_open(pass->model, span, 1);
	if (pass->observer.on_span_begin)
		pass->observer.on_span_begin(pass->context, span);
}

static void end_span(void *context, struct span *span)
{
	struct pass *pass = context;
	struct model *model = pass->model;
	struct span_run run = { span, model->spans.nodes[span->path->index] };

	span_estimates_end(&pass->estimates, &run);
	if (!filter_admits_span(pass->filter, span))
		return;
	if (pass->fills)
		end_run(model, &run);
	if (pass->filter->span)
		count_open(model, span, -1);
	if (pass->fills && span->flags & SPAN_UNFINISHED)
		*append(model->unfinished, model->nr_unfinished) = (struct unfinished_span) {
			span->client, run.node, span->thread, span->start_ns,
			span->end_ns - span->start_ns, span->flags & SPAN_ON_TIMELINE,
		};
	if (pass->observer.on_span)
		pass->observer.on_span(pass->context, &run);
}

static void merge_values(struct counter_total *into, struct counter_total from)
{
	if (!from.samples)
		return;
	into->min = into->samples ? MIN(into->min, from.min) : from.min;
	into->max = MAX(into->max, from.max);
	into->last = from.last;
	into->is_known = true;
	into->sum += from.sum;
	into->samples += from.samples;
}

static void add_value(void *context, const struct counter_value *record)
{
	struct counter *counter = record->counter;
	uint32_t value = record->value;
	struct pass *pass = context;

	if (!filter_admits_time(pass->filter, record->timestamp_ns))
		return;
	counter->priv = counter->priv ?: zeroed(counter->nr_cores, sizeof(struct counter_total));
	if (pass->fills)
		merge_values((struct counter_total *)counter->priv + record->core,
			     (struct counter_total) { 1, value, value, value, value });
	if (pass->observer.on_value)
		pass->observer.on_value(pass->context, record);
}

struct counter_total counter_core(const struct counter *counter, unsigned int core)
{
	const struct counter_total *totals = counter->priv;

	return totals ? totals[core] : (struct counter_total) {};
}

struct counter_total counter_summary(const struct counter *counter)
{
	struct counter_total summary = {};

	for (unsigned int core = 0; core < counter->nr_cores; core++)
		merge_values(&summary, counter_core(counter, core));
	return summary;
}

static void read_records(struct model *model, bool fills, const struct observer *observer,
			 void *context)
{
	const struct coalescing coalescing = {
		model->stalls.instructions, MIN_STALL_NS,
		{ model->filter->from_ns, model->filter->to_ns }, model->reader->nr_paths,
	};
	struct pass pass = {
		model, model->filter, fills, fills && !model->description->is_live,
		observer ? *observer : (struct observer) {}, context,
		.timeline = { model->description, observer, context },
	};
	bool wants_each_sample = pass.observer.on_sample || pass.observer.on_reading;

	span_estimates_init(&pass.estimates, model->reader);
	warm_up_init(&pass.warm_up, model->reader, model->filter->skip);
	reader_read(model->reader, &(struct record_handler) {
		add_cpu, add_slice, add_sample, add_task, add_gap, begin_span, end_span, add_value,
		add_faults, wants_each_sample ? NULL : &coalescing, &pass,
	});
	timeline_finish(&pass.timeline);
	span_estimates_free(&pass.estimates);
	free(pass.warm_up.paths);
}

void model_read(struct model *model)
{
	read_records(model, true, NULL, NULL);
}

void model_replay(struct model *model, const struct observer *observer, void *context)
{
	read_records(model, false, observer, context);
}

void model_finish(struct model *model)
{
	const struct cpu_total *first = cpu_totals_from(&model->cpus, 0);

	thread_totals_finish(&model->threads);
	functions_make(&model->functions, &model->calls, &model->threads, model->filter);
	model->origin_ns = model->filter->origin_ns ?: model->cpus.start_ns ?:
			   model->reader->start_ns;
	model->core_type = first ? first->core_type : ANY_CORE_TYPE;
	for_each_cpu_total(total, &model->cpus)
		if (total->core_type != model->core_type)
			model->core_type = ANY_CORE_TYPE;
}

static void restart_counter(const struct counter *counter)
{
	struct counter_total *totals = counter->priv;

	for (unsigned int core = 0; totals && core < counter->nr_cores; core++)
		totals[core] = (struct counter_total) {
			.last = totals[core].last, .is_known = totals[core].is_known,
		};
}

void model_restart(struct model *model, bool keeps_uncounted)
{
	struct reader *reader = model->reader;

	functions_free(&model->functions);
	call_tree_clear(&model->calls);
	cpu_totals_clear(&model->cpus, keeps_uncounted);
	thread_totals_clear(&model->threads, true);
	reader_forget_clients(reader);
	for (size_t i = 0; i < reader->nr_clients; i++)
		for (size_t j = 0; j < reader->clients[i]->nr_counters; j++)
			restart_counter(reader->clients[i]->counters[j]);
}

static void drop_spans_without_runs(struct span_tree *spans)
{
	for_each_span_node(node, spans)
		node->wanted = node->total.parts || node->total.unfinished;
	span_tree_prune(spans);
}

static int compare_longest_first(const void *a, const void *b)
{
	const struct unfinished_span *left = a, *right = b;

	return compare_u64(&right->open_ns, &left->open_ns) ?:
	       (int)left->node->depth - (int)right->node->depth ?:
	       compare_u64(&left->thread, &right->thread);
}

void model_load(struct model *model, const struct observer *observer, void *context)
{
	read_records(model, true, observer, context);
	model_finish(model);
	states_finish(&model->states, &model->threads.table,
		      model->cpus.lost_switches || model->description->is_damaged);
	cgroup_totals_finish(&model->cgroups, &model->threads.table);
	sort(model->unfinished, model->nr_unfinished, compare_longest_first);
	span_tree_flatten(&model->spans, &model->flat_spans);
	if (filter_is_set(model->filter) || model->delayed_until_ns || model->threads.target_tids) {
		drop_spans_without_runs(&model->spans);
		drop_spans_without_runs(&model->flat_spans);
	}
	operators_make(&model->operators, &model->spans, model->operators.grouping);
	findings_make(&model->findings, model);
}
