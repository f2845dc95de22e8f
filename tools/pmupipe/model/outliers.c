// SPDX-License-Identifier: MIT
/* Finds the spans with runs that took far too long, and says why. */
#include <math.h>

#include "findings.h"
#include "model.h"

#define MIN_SPAN_RUNS	20
/* How far past the 90th percentile an outlier lies, in distances from the 10th to that. */
#define OUTLIER_RANGES	6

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

static struct short_text as_time(double time_ns)
{
	return as_duration(rounded_count(time_ns));
}

static char *describe_wait(const struct slow_run *slow, const struct stall *stall)
{
	static const char *const waits[NR_STATES] = {
		[STATE_RUNNABLE] = "it waited for a CPU",
		[STATE_THROTTLED] = "its cgroup was out of CPU quota",
		[STATE_BLOCKED] = "it waited for I/O or a lock in the kernel",
		[STATE_SLEEPING] = "it slept",
		[STATE_FUTEX] = "it waited for a lock or a condition (futex)",
	};
	char *text = stall ? explain_stall(stall) : format("%s", waits[slow->state]);

	if (!isnan(slow->longest.wait_ns - slow->ordinary.wait_ns))
		extend_text(&text, ". It was off the CPU for %s, against %s",
			    as_time(slow->longest.wait_ns).text,
			    as_time(slow->ordinary.wait_ns).text);
	return text;
}

static char *describe_running(const struct slow_run *slow, const struct stall *stall)
{
	const struct run_figures *longest = &slow->longest, *usual = &slow->ordinary;
	char *text = stall && slow->cause != SLOW_WORK ? explain_stall(stall) : NULL;
	const char *it = text ? ". It" : "it";

	if (slow->cause == SLOW_WORK)
		extend_text(&text, "it did more work, with %s instructions against %s",
			    as_rounded(longest->instructions).text,
			    as_rounded(usual->instructions).text);
	else if (slow->cause == SLOW_RATE)
		extend_text(&text, "%s ran slower, at %s instructions per second against %s", it,
			    as_rounded(1e9 * longest->instructions / longest->cpu_ns).text,
			    as_rounded(1e9 * usual->instructions / usual->cpu_ns).text);
	if (slow->function)
		extend_text(&text, "%s spent about %s in %s, against %s", text ? ". It" : "it",
			    as_time(longest->function_ns).text, slow->function->name,
			    as_time(usual->function_ns).text);
	return text;
}

static bool is_off_cpu(const struct stall *stall)
{
	return stall && stall->cause != STALL_LATE_TICK && stall->cause != STALL_SLOW;
}

/* NULL if nothing is known. */
static char *explain(struct slow_run *slow, const struct stall *stall)
{
	/* A capture without the threads' states still has its stalls. */
	if (slow->cause == SLOW_UNKNOWN && is_off_cpu(stall))
		slow->cause = SLOW_WAIT;
	if (slow->cause == SLOW_WAIT)
		return describe_wait(slow, is_off_cpu(stall) ? stall : NULL);
	return describe_running(slow, is_off_cpu(stall) ? NULL : stall);
}

static void add_outlier(struct findings *findings, const struct model *model,
			const struct span_node *node)
{
	static const char *const whys[] = { NULL, "work", "slower", "waited" };
	const struct histogram *times = &node->total.times;
	uint64_t median_ns = histogram_percentile(times, 50);
	uint64_t high_ns = histogram_percentile(times, 90);
	uint64_t limit_ns = high_ns + OUTLIER_RANGES * (high_ns - histogram_percentile(times, 10));
	uint64_t start_ns = node->total.longest_start_ns, count;
	const struct stall_group *culprit;
	struct slow_run slow;
	char *why;

	limit_ns = MAX(limit_ns, median_ns + MAX(median_ns, MIN_STALL_NS));
	count = histogram_count_above(times, limit_ns);
	if (times->count < MIN_SPAN_RUNS || !count || !strcmp(node->name, OVERFLOW_SPAN_NAME))
		return;
	culprit = find_culprit(&model->stalls, &node->total, times->max - median_ns);
	if (culprit && is_by_recorder(model, culprit) && count <= culprit->count)
		return;
	slow = slow_runs_explain(&model->slow_runs, node);
	why = explain(&slow, culprit ? &culprit->longest : NULL);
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
		.why = whys[slow.cause], .function = slow.function,
	};
	free(why);
}

void findings_add_outliers(struct findings *findings, const struct model *model)
{
	/* One stall would be a finding for a node, for its barrier and for its graph. */
	for_each_span_node(node, &model->spans)
		if (node->kind != SPAN_BARRIER && (!span_is_of_operators(node) || node->depth == 1))
			add_outlier(findings, model, node);
}
