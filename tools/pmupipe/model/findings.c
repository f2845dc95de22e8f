// SPDX-License-Identifier: MIT
/* Chooses among the stalls and the spans, and puts the choice into words. */
#include "findings.h"
#include "model.h"

/* A stall that keeps no beat must be this long once, or take this share of its thread's time. */
#define NOTABLE_NS	1000000
#define NOTABLE_SHARE	0.01
/* Of the busiest thread's time. Helpers that hardly run are delayed all the time. */
#define BUSY_PART	10

#define MIN_SPAN_RUNS	20
/* How far past the 90th percentile an outlier lies, in distances from the 10th to that. */
#define OUTLIER_RANGES	6

const char *finding_kind_name(enum finding_kind kind)
{
	static const char *const names[] = { "stall", "outlier", "quality", "trigger" };

	return names[kind];
}

static char *name_of(const struct thread *thread)
{
	char *name, *comm;

	if (!thread)
		return format("no thread of this namespace");
	comm = valid_utf8(thread_name(thread));
	name = format("%s %u", comm, thread->key.id);
	free(comm);
	return name;
}

static char *explain(const struct stall *stall)
{
	char *other = name_of(stall->other), *text;

	if (stall->cause == STALL_PREEMPTED)
		text = format("it was preempted, and %s ran", other);
	else if (stall->cause == STALL_LATE_TICK)
		text = format("the tick came late, so interrupts were masked, or firmware or a hypervisor had the CPU");
	else if (stall->cause == STALL_SLOW)
		text = format("it ran at under a quarter of its usual instruction rate");
	else
		text = format("it waited %s, while %s ran",
			      stall->cause == STALL_LOCK ? "for a lock or a condition (futex)" :
							   "for I/O or a lock in the kernel",
			      stall->other ? other : "nothing");
	free(other);
	return text;
}

static char *describe_stall(const struct model *model, const struct finding *finding)
{
	char *who = name_of(finding->stall->thread), *why = explain(finding->stall), *when, *text;
	struct short_text start = as_moment(finding->start_ns - model->origin_ns);
	struct short_text length = as_duration(finding->length_ns);

	if (finding->period_ns)
		when = format("for %s every %s, %s times from %s on", length.text,
			      as_duration(finding->period_ns).text, as_count(finding->count).text,
			      start.text);
	else if (finding->count > 1)
		when = format("%s times, for %s in all, and longest for %s at %s",
			      as_count(finding->count).text, as_duration(finding->total_ns).text,
			      length.text, start.text);
	else
		when = format("for %s at %s", length.text, start.text);
	text = format("%s stalled %s (CPU %u): %s.", who, when, finding->stall->cpu, why);
	free(who);
	free(why);
	free(when);
	return text;
}

static bool is_recorders(const struct model *model, const struct thread *thread)
{
	return thread && thread->process->key.id ==
			 description_number(model->description, RECORDER_NOTE, UINT32_MAX, 0);
}

static bool is_by_recorder(const struct model *model, const struct stall_group *group)
{
	return group->longest.cause == STALL_PREEMPTED &&
	       is_recorders(model, group->longest.other);
}

/* 0 unless the report is about this thread. */
static uint64_t time_of(const struct model *model, const struct thread *thread)
{
	if (!thread->work.total || is_recorders(model, thread) ||
	    !is_subject(&model->threads, thread->process))
		return 0;
	return thread->work.total->time_ns;
}

static void add_stalls(struct findings *findings, const struct model *model,
		       struct stall_group *group)
{
	static const char *const causes[] = { "preempted", "lock", "blocked", "late_tick", "slow" };
	uint64_t time_ns = time_of(model, group->longest.thread);
	struct recurrence beat;
	bool is_costly = (double)group->total_ns >= NOTABLE_SHARE * (double)time_ns;
	struct finding finding = {
		FINDING_STALL, causes[group->longest.cause], NULL, group->count,
		group->total_ns, .length_ns = group->longest.length_ns, .stall = &group->longest,
	};

	/* A thread that mostly waits, as in a pool, is idle rather than stalled. */
	if (finding.stall->cause == STALL_LOCK && group->total_ns > time_ns)
		return;
	if (is_by_recorder(model, group)) {
		if (is_costly)
			*append(findings->all, findings->nr) = (struct finding) {
				FINDING_QUALITY, "recorder",
				format("The recorder took CPU %u from thread %u for %s in all: use a longer --period, or leave it a CPU.",
				       finding.stall->cpu, finding.stall->thread->key.id,
				       as_duration(group->total_ns).text),
			};
		return;
	}
	beat = find_recurrence(group);
	if (beat.period_ns) {
		finding.count = beat.count;
		finding.length_ns = beat.median_ns;
		finding.period_ns = beat.period_ns;
		finding.stall = beat.first;
	} else if (!is_costly && finding.length_ns < NOTABLE_NS) {
		return;
	}
	finding.start_ns = finding.stall->start_ns;
	finding.text = describe_stall(model, &finding);
	*append(findings->all, findings->nr) = finding;
}

static bool explains(const struct stall *stall, const struct span_total *span, uint64_t excess_ns)
{
	return stall->thread->key.id == span->longest_thread && stall->length_ns >= excess_ns / 2 &&
	       stall->start_ns - span->longest_start_ns < span->times.max;
}

/* The group with a stall that makes up most of what the longest run took too long. */
static const struct stall_group *find_culprit(const struct stalls *stalls,
					      const struct span_total *span, uint64_t excess_ns)
{
	map_for_each(const struct stall_group, group, &stalls->groups) {
		bool found = explains(&group->longest, span, excess_ns);

		for (size_t j = 0; !found && j < group->nr_kept; j++)
			found = explains(&group->kept[j], span, excess_ns);
		if (found)
			return group;
	}
	return NULL;
}

static void add_outlier(struct findings *findings, const struct model *model,
			const struct span_node *node)
{
	const struct histogram *times = &node->total.times;
	uint64_t median_ns = histogram_percentile(times, 50);
	uint64_t high_ns = histogram_percentile(times, 90);
	uint64_t limit_ns = high_ns + OUTLIER_RANGES * (high_ns - histogram_percentile(times, 10));
	uint64_t start_ns = node->total.longest_start_ns, count;
	const struct stall_group *culprit;
	char *why;

	limit_ns = MAX(limit_ns, median_ns + MAX(median_ns, MIN_STALL_NS));
	count = histogram_count_above(times, limit_ns);
	if (times->count < MIN_SPAN_RUNS || !count || !strcmp(node->name, OVERFLOW_SPAN_NAME))
		return;
	culprit = find_culprit(&model->stalls, &node->total, times->max - median_ns);
	if (culprit && is_by_recorder(model, culprit) && count <= culprit->count)
		return;
	why = culprit ? explain(&culprit->longest) : NULL;
	*append(findings->all, findings->nr) = (struct finding) {
		FINDING_OUTLIER, "span",
		format("%s took %s at %s, against a median of %s%s%s. %s of its %s runs took over %s.",
		       node->name, as_duration(times->max).text,
		       as_moment(model_time_ns(model, start_ns)).text,
		       as_duration(median_ns).text, why ? ": " : "", why ?: "",
		       as_count(count).text, as_count(times->count).text,
		       as_duration(limit_ns).text),
		count, times->max - median_ns + (count - 1) * (limit_ns - median_ns), start_ns,
		times->max, .span = node->name, .tid = node->total.longest_thread,
	};
	free(why);
}

static void add_trigger(struct findings *findings, const struct model *model)
{
	const struct trigger *trigger = &model->trigger;
	uint64_t at_ns = model_time_ns(model, trigger->timestamp_ns);
	char *where = trigger->cpu == NO_CPU ? NULL : format(" on CPU %d", trigger->cpu);
	char *who = model->triggering ? name_of(model->triggering) : NULL;

	if (!who && trigger->tid)
		who = format("thread %u", trigger->tid);
	*append(findings->all, findings->nr) = (struct finding) {
		FINDING_TRIGGER, trigger->cause,
		format("At %s%s%s%s: %s.", as_moment(at_ns).text, where ?: "", who ? ", in " : "",
		       who ?: "", trigger->text),
		1, 0, trigger->start_ns, trigger->timestamp_ns - trigger->start_ns,
		.tid = model->triggering ? model->triggering->key.id : trigger->tid,
	};
	free(where);
	free(who);
}

static int compare_findings(const void *a, const void *b)
{
	const struct finding *left = a, *right = b;

	return (right->kind == FINDING_TRIGGER) - (left->kind == FINDING_TRIGGER) ?:
	       !left->period_ns - !right->period_ns ?:
	       compare_u64(&right->total_ns, &left->total_ns);
}

void findings_make(struct findings *findings, const struct model *model)
{
	const struct thread_table *tasks = &model->threads.table;
	uint64_t busiest_ns = 0;

	*findings = (struct findings) {};
	if (model->trigger.cause)
		add_trigger(findings, model);
	for (size_t i = 0; i < tasks->nr_threads; i++)
		busiest_ns = MAX(busiest_ns, time_of(model, tasks->threads[i]));
	map_for_each(struct stall_group, group, &model->stalls.groups)
		if (time_of(model, group->longest.thread) > busiest_ns / BUSY_PART)
			add_stalls(findings, model, group);
	for_each_span_node(node, &model->spans)
		add_outlier(findings, model, node);
	sort(findings->all, findings->nr, compare_findings);
	findings_add_quality(findings, model);
}

void findings_free(struct findings *findings)
{
	for (size_t i = 0; i < findings->nr; i++)
		free(findings->all[i].text);
	free(findings->all);
}
