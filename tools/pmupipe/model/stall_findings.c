// SPDX-License-Identifier: MIT
/* Chooses among the stalls, and puts the choice into words. */
#include "findings.h"
#include "model.h"

/* A stall that keeps no beat must be this long once, or take this share of its thread's time. */
#define NOTABLE_NS	1000000
#define NOTABLE_SHARE	0.01
/* Of the busiest thread's time. Helpers that hardly run are delayed all the time. */
#define BUSY_PART	10
/* A thread that waits in line for this part of the time that it runs has no priority. */
#define SHARING_PART	4
/* Periods that differ by less than one part in this many are one. */
#define PERIOD_PARTS	10

char *explain_stall(const struct stall *stall)
{
	char *other = thread_label(stall->other), *text;

	if (stall->cause == STALL_PREEMPTED)
		text = format("it was preempted, and %s ran",
			      stall->other ? other : "a task that was not recorded");
	else if (stall->cause == STALL_LATE_TICK)
		text = format("the tick came late, so interrupts were masked, or firmware or a hypervisor had the CPU");
	else if (stall->cause == STALL_SLOW)
		text = format("it ran at under a quarter of its usual instruction rate");
	else if (stall->cause == STALL_THROTTLED)
		text = format("its cgroup %s had used up its CPU quota (cpu.max)",
			      stall->thread->cgroup ? stall->thread->cgroup->path : "?");
	else
		text = format("it waited %s, while %s%s",
			      stall->cause == STALL_LOCK ? "for a lock or a condition (futex)" :
							   "for I/O or a lock in the kernel",
			      stall->other ? other : "the CPU was idle", stall->other ? " ran" : "");
	free(other);
	return text;
}

static char *describe_stall(const struct model *model, const struct finding *finding)
{
	char *who = thread_label(finding->stall->thread), *why = explain_stall(finding->stall),
	     *when;
	char *text;
	struct short_text start = as_moment(finding->start_ns - model->origin_ns);
	struct short_text length = as_duration(finding->length_ns);

	if (finding->period_ns)
		when = format("for %s every %s, %s times from %s on", length.text,
			      as_duration(finding->period_ns).text, as_count(finding->count).text,
			      start.text);
	else if (finding->count > 1)
		when = format("%s times, for %s in all, and longest for %s at %s",
			      as_count(finding->count).text, as_duration(finding->own_ns).text,
			      length.text, start.text);
	else
		when = format("for %s at %s", length.text, start.text);
	text = format("%s stalled %s (CPU %u): %s.", who, when, finding->stall->cpu, why);
	if (finding->nr_like)
		extend_text(&text, " With %s more of that cause, these cost %s.",
			    as_count(finding->nr_like).text, as_duration(finding->total_ns).text);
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

bool is_by_recorder(const struct model *model, const struct stall_group *group)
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

/* Threads that take turns on a CPU, or those of one program that make way for each other. */
static bool is_time_sharing(const struct model *model, const struct stall *stall, bool recurs)
{
	const struct thread *thread = stall->thread, *other = stall->other;
	uint64_t waited_ns;
	bool is_own;

	if (stall->cause != STALL_PREEMPTED || !other || !other->work.total)
		return false;
	is_own = other->process == thread->process ||
		 (has_target(&model->threads) && other->process->in_target);
	/* One wait, such as that of a new thread, is no habit. */
	waited_ns = other->states.ns[STATE_RUNNABLE] - other->states.longest_runnable_ns;
	if (MAX(other->preempted_ns, waited_ns) > other->work.total->time_ns / SHARING_PART)
		return is_own || !has_target(&model->threads);
	return other->process == thread->process && !recurs;
}

static bool is_alike(const struct finding *one, const struct finding *other)
{
	if (one->kind != FINDING_STALL || one->stall->cause != other->stall->cause)
		return false;
	/* Each beat has a cause of its own, but for that of a quota. */
	return one->stall->cause == STALL_THROTTLED ||
	       MAX(one->period_ns, other->period_ns) - MIN(one->period_ns, other->period_ns) <=
	       one->period_ns / PERIOD_PARTS;
}

/* Those of one cause are one finding, which tells of the costliest. */
static void merge(struct findings *findings, struct finding finding)
{
	for (size_t i = 0; i < findings->nr; i++) {
		struct finding *like = &findings->all[i];

		if (!is_alike(like, &finding))
			continue;
		finding.total_ns += like->total_ns;
		finding.nr_like = like->nr_like + 1;
		if (finding.own_ns > like->own_ns)
			*like = finding;
		like->total_ns = finding.total_ns;
		like->nr_like = finding.nr_like;
		return;
	}
	*append(findings->all, findings->nr) = finding;
}

static bool has_cause(const struct findings *findings, const char *cause)
{
	for (size_t i = 0; i < findings->nr; i++)
		if (!strcmp(findings->all[i].cause, cause))
			return true;
	return false;
}

static void add_stalls(struct findings *findings, const struct model *model,
		       struct stall_group *group)
{
	static const char *const causes[] = {
		"preempted", "lock", "blocked", "late_tick", "slow", "throttled",
	};
	uint64_t time_ns = time_of(model, group->longest.thread);
	struct recurrence beat;
	bool is_costly = (double)group->total_ns >= NOTABLE_SHARE * (double)time_ns;
	struct finding finding = {
		FINDING_STALL, causes[group->longest.cause], NULL, group->count,
		group->total_ns, .length_ns = group->longest.length_ns, .stall = &group->longest,
		.own_ns = group->total_ns,
	};

	/* A thread that mostly waits, as in a pool, is idle rather than stalled. */
	if (finding.stall->cause == STALL_LOCK && group->total_ns > time_ns)
		return;
	if (is_by_recorder(model, group)) {
		/* It always takes a moment to start, which is much only of a very short run. */
		if (is_costly && group->total_ns >= NOTABLE_NS && !has_cause(findings, "recorder"))
			*append(findings->all, findings->nr) = (struct finding) {
				FINDING_QUALITY, "recorder",
				format("The recorder took CPU %u from thread %u for %s in all: use a longer --period, or leave it a CPU.",
				       finding.stall->cpu, finding.stall->thread->key.id,
				       as_duration(group->total_ns).text),
			};
		return;
	}
	beat = find_recurrence(group);
	if (is_time_sharing(model, finding.stall, beat.period_ns))
		return;
	if (beat.period_ns) {
		finding.count = beat.count;
		finding.length_ns = beat.median_ns;
		finding.period_ns = beat.period_ns;
		finding.stall = beat.first;
	} else if (!is_costly && finding.length_ns < NOTABLE_NS) {
		return;
	}
	finding.start_ns = finding.stall->start_ns;
	merge(findings, finding);
}

void findings_add_stalls(struct findings *findings, const struct model *model)
{
	const struct thread_table *tasks = &model->threads.table;
	uint64_t busiest_ns = 0;

	for (size_t i = 0; i < tasks->nr_threads; i++)
		busiest_ns = MAX(busiest_ns, time_of(model, tasks->threads[i]));
	map_for_each(struct stall_group, group, &model->stalls.groups)
		if (time_of(model, group->longest.thread) > busiest_ns / BUSY_PART)
			add_stalls(findings, model, group);
	for (size_t i = 0; i < findings->nr; i++)
		if (findings->all[i].kind == FINDING_STALL)
			findings->all[i].text = describe_stall(model, &findings->all[i]);
}
