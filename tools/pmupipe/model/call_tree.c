// SPDX-License-Identifier: MIT
#include "call_tree.h"

/* Of what a slice lacks of a period. */
#define PADDING	0.25

/* A thread's totals as they last stood, and its rates in the time before that. */
struct recent_rates {
	uint64_t time_ns;
	struct {
		uint64_t count;
		double per_ns;
	} events[];
};

static struct call *get_call(struct call_tree *tree, struct thread *thread,
			     const struct call *caller, const struct function *function)
{
	const void *key[] = { caller ? (const void *)caller : thread, function };
	size_t weight_bytes = (tree->description->nr_events + 1) * sizeof(double);
	struct call *call = map_get_key(&tree->calls, key, sizeof(key),
					sizeof(*call) + weight_bytes);

	if (!call->thread)
		*call = (struct call) { key[0], function, caller, thread };
	return call;
}

static bool is_at(const struct call *call, const struct sample *sample)
{
	unsigned int level = 0;

	for (; call && level < sample->depth && call->function == sample->stack[level]; level++)
		call = call->caller;
	return !call && level == sample->depth;
}

static struct call *find_call(struct call_tree *tree, const struct sample *sample,
			      struct thread *thread)
{
	struct call *call = tree->last[sample->cpu];

	if (call && call->thread == thread && is_at(call, sample))
		return call;
	call = NULL;
	for (unsigned int level = sample->depth; level--;)
		call = get_call(tree, thread, call, sample->stack[level]);
	return tree->last[sample->cpu] = call;
}

/* Those of its whole life would be of its start-up for a long time. */
static const struct recent_rates *recent_rates(struct thread *thread, uint64_t period_ns)
{
	const struct usage *total = thread->work.total;
	struct recent_rates *rates = thread->recent_rates;
	uint64_t time_ns;

	if (!rates) {
		rates = zeroed(1, sizeof(*rates) + total->nr_events * sizeof(*rates->events));
		thread->recent_rates = rates;
	}
	time_ns = total->time_ns - rates->time_ns;
	if (rates->time_ns && time_ns < period_ns)
		return rates;
	for (size_t i = 0; i < total->nr_events; i++) {
		rates->events[i].per_ns =
			(double)(total->events[i].count - rates->events[i].count) / (double)time_ns;
		rates->events[i].count = total->events[i].count;
	}
	rates->time_ns = total->time_ns;
	return rates;
}

/*
 * A tick is as likely to find a thread in a short turn on the CPU as at any moment of a long one.
 * So each sample stands for a whole period, at the rates of the slice that it ends. A very short
 * one is mostly the switch itself, so its rates are padded with the thread's recent ones.
 */
static void add_weights(struct call_tree *tree, struct call *call, const struct sample *sample)
{
	const struct description *description = tree->description;
	uint32_t excluded = sample->in_kernel ? PMUPIPE_EVENT_EXCLUDE_KERNEL :
						PMUPIPE_EVENT_EXCLUDE_USER;
	size_t nr_events = description->nr_events;
	const struct slice *slice = sample->last_slice;
	const struct usage *total = call->thread->work.total;
	const struct recent_rates *recent = NULL;
	double time_ns = (double)(int64_t)(slice->end_ns - slice->start_ns);
	double period_ns = (double)sample->period_ns, padding_ns = 0, factor = 1;

	if (slice->start_ns != sample->start_ns && time_ns < period_ns && total && total->time_ns) {
		recent = recent_rates(call->thread, sample->period_ns);
		padding_ns = (period_ns - time_ns) * PADDING;
		factor = period_ns / (time_ns + padding_ns);
		time_ns = period_ns;
	}
	for (size_t i = 0; i < nr_events; i++)
		if (!(description->events[i].flags & excluded))
			call->weights[i] +=
				factor * ((double)slice->events[i].count +
					  (recent ? padding_ns * recent->events[i].per_ns : 0));
	call->weights[nr_events] += MAX(time_ns, 1);
}

void call_tree_add(struct call_tree *tree, const struct sample *sample, struct thread *thread,
		   bool is_admitted)
{
	struct call *call = is_admitted ? find_call(tree, sample, thread) :
					  get_call(tree, thread, NULL, NULL);

	thread->samples += sample->nr_samples;
	thread->kernel_samples += sample->in_kernel ? sample->nr_samples : 0;
	call->samples += sample->nr_samples;
	add_weights(tree, call, sample);
	if (!sample->began_there)
		return;
	call->intervals = call->intervals ?: usage_new(tree->description);
	call->nr_intervals += sample->nr_samples;
	usage_add_counts(call->intervals, sample->events, sample->end_ns - sample->start_ns,
			 sample->is_multiplexed);
}

void call_tree_clear(struct call_tree *tree)
{
	map_for_each(struct call, call, &tree->calls) {
		call->thread->samples = 0;
		call->thread->kernel_samples = 0;
		free(call->thread->recent_rates);
		call->thread->recent_rates = NULL;
		free(call->intervals);
	}
	map_free(&tree->calls);
	memset(tree->last, 0, sizeof(tree->last));
}
