// SPDX-License-Identifier: MIT
/* What holds a program back: waiting, the kernel, memory or the core. */
#include <math.h>

#include "answer.h"

/* A thread that has a CPU for less of its life than this is bound by what it waits for. */
#define BUSY_SHARE	0.6
#define KERNEL_SHARE	0.4
/* An operator with less of the time than this makes no conclusion. */
#define NOTABLE_SHARE	0.05

struct row answer_row(const struct model *model)
{
	const struct thread_totals *threads = &model->threads;

	if (has_target(threads) && !threads->shows_all && threads->target.total->time_ns)
		return row_of_work(model, &threads->target);
	return row_of_core_type(model, ANY_CORE_TYPE);
}

const struct metric *largest_topdown_part(const struct model *model, struct row row,
					  struct metric_value *most)
{
	const struct metric *largest = NULL;

	for (size_t i = 0; i < model->metrics.nr; i++) {
		const struct metric *metric = &model->metrics.all[i];
		struct metric_value value = row_metric(row, metric);

		if (*metric->next && value.value > (largest ? most->value : 0)) {
			largest = metric;
			*most = value;
		}
	}
	return largest;
}

/* What the subject's threads did in all. */
struct activity {
	const struct thread *busiest;
	size_t nr_threads;
	uint64_t cpu_ns;
	uint64_t samples;
	uint64_t kernel_samples;
};

static struct activity activity_of(const struct thread_totals *threads)
{
	struct activity sum = {};
	const struct thread *thread;

	for (size_t i = 0; (thread = busy_thread(threads, i)); i++) {
		if (!is_subject(threads, thread->process))
			continue;
		sum.busiest = sum.busiest ?: thread;
		sum.nr_threads++;
		sum.cpu_ns += thread->work.total->time_ns;
		sum.samples += thread->samples;
		sum.kernel_samples += thread->kernel_samples;
	}
	return sum;
}

static void add_wait(char **text, const struct thread *thread)
{
	static const char *const waits[NR_SHOWN_STATES] = {
		[STATE_RUNNABLE] = "waited for a CPU",
		[STATE_THROTTLED] = "was out of CPU quota",
		[STATE_BLOCKED] = "waited for I/O",
		[STATE_SLEEPING] = "slept or waited for a lock",
	};
	enum thread_state most = STATE_RUNNABLE;

	for (enum thread_state state = most; state < NR_SHOWN_STATES; state++)
		if (state_ns(thread, state) > state_ns(thread, most))
			most = state;
	if (!thread->states.is_unknown && life_ns(thread))
		extend_text(text, " Its busiest thread %s for %.0f%% of its life.", waits[most],
			    100 * (double)state_ns(thread, most) / (double)life_ns(thread));
}

/* Returns whether it had a CPU for most of the time. */
static bool add_activity(char **text, const struct model *model, struct activity activity)
{
	double nr_cpus = (double)activity.cpu_ns /
			 (double)(model->cpus.end_ns - model->cpus.start_ns);
	bool is_of_program = has_target(&model->threads) && !model->threads.shows_all;
	double in_kernel = (double)activity.kernel_samples / (double)activity.samples;

	if (!activity.cpu_ns)
		return true;
	if (is_of_program && nr_cpus < BUSY_SHARE) {
		extend_text(text, " Waiting: it had a CPU for only %.0f%% of the time.",
			    100 * nr_cpus);
		add_wait(text, activity.busiest);
		return false;
	}
	extend_text(text, is_of_program ? " The CPU: it kept %.1f of %u busy." :
					  " %.1f of %u CPUs were busy on average.",
		    nr_cpus, model->cpus.nr);
	if (in_kernel >= KERNEL_SHARE && activity.samples >= MIN_FUNCTION_INTERVALS)
		extend_text(text, " About %.0f%% of that was in the kernel.", 100 * in_kernel);
	return true;
}

static void add_counts(char **text, const struct model *model)
{
	const struct description *description = model->description;
	struct row row = answer_row(model);
	struct metric_value most, ipc = counts_ipc(description, description->nr_events, row.counts);
	const struct metric *part = largest_topdown_part(model, row, &most);
	enum bound bound = bound_of(description->events, description->nr_events, row.counts);

	if (part)
		extend_text(text, " The largest top-down part is %s, at %s %s.", part->name,
			    as_metric(most).text, part->units);
	if (bound && !model->operators.nr)
		extend_text(text, " It is %sbound by memory.", bound == BOUND_MEMORY ? "" : "not ");
	if (!isnan(ipc.value))
		extend_text(text, " Its IPC is %s.", as_metric(ipc).text);
	free(row.counts);
}

static void add_operators(char **text, const struct model *model)
{
	const struct operators *operators = &model->operators;
	const struct operator *worst = operators->all[0];
	uint64_t work_ns = 0, wait_ns = 0;
	bool is_known = false;
	char *names = NULL;

	for (size_t i = 0; i < operators->nr; i++) {
		const struct operator *operator = operators->all[i];
		struct row row = row_of_span(model, operator->sum);
		enum bound bound =
			bound_of(model->spans.events, model->spans.nr_events, row.counts);

		free(row.counts);
		is_known |= bound != BOUND_UNKNOWN;
		if (bound == BOUND_MEMORY && (double)operator_time_ns(operator) >=
						     NOTABLE_SHARE * (double)operators->time_ns)
			extend_text(&names, "%s%s", names ? ", " : "", operator->sum->name);
		work_ns += operator_work_ns(operator);
		wait_ns += operator->wait_ns;
		worst = operator->wait_ns > worst->wait_ns ? operator : worst;
	}
	if (names)
		extend_text(text, " Bound by memory: %s.", names);
	else if (is_known)
		extend_text(text, " No operator with %.0f%% of the time is bound by memory.",
			    100 * NOTABLE_SHARE);
	if (wait_ns)
		extend_text(text,
			    " The workers waited for each other for %.0f%% of their time, the longest in %s.",
			    100.0 * (double)wait_ns / (double)(wait_ns + work_ns),
			    worst->sum->name);
	if (!is_known && model->spans.nr_events && !is_software(model->spans.events[0].code) &&
	    !description_note(model->description, METRIC_NOTE))
		extend_text(text, " To see what is bound by memory, record -M ipc,cache.");
	free(names);
}

char *answer_bound(const struct model *model)
{
	char *text = NULL;

	if (model->cpus.end_ns > model->cpus.start_ns &&
	    add_activity(&text, model, activity_of(&model->threads)))
		add_counts(&text, model);
	if (model->operators.nr)
		add_operators(&text, model);
	return text ? memmove(text, text + 1, strlen(text)) : NULL;
}
