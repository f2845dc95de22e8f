// SPDX-License-Identifier: MIT
#include "functions.h"
#include "util/text.h"

/* For a thread that no tick found running. */
static const struct function not_sampled = { "[not sampled]", "[unknown]" };

/* By event, and then for time: the weight of all its calls, and of those that have their share. */
struct thread_weights {
	uint64_t thread;
	struct progress {
		double whole;
		double done;
		uint64_t given;
	} of[];
};

struct division {
	struct functions *functions;
	const struct description *description;
	const struct filter *filter;
	struct map threads;
	struct function_share share;	/* of the current call */
};

static struct thread_weights *weights_of(struct division *division, const struct thread *thread)
{
	return map_get(&division->threads, (uintptr_t)thread,
		       sizeof(struct thread_weights) +
		       (division->description->nr_events + 1) * sizeof(struct progress));
}

/* Rounds the running sum, so that the parts add up to @total exactly. */
static uint64_t take_part(struct progress *progress, double weight, uint64_t total)
{
	uint64_t before = progress->given;

	progress->done += weight;
	progress->given =
		progress->done >= progress->whole ?
			total :
			MIN(rounded_count(progress->done / progress->whole * (double)total), total);
	return progress->given - before;
}

/* An event that no sample saw counting goes by time. */
static double weight_of(const struct call *call, const struct thread_weights *weights, size_t event,
			size_t time)
{
	return call->weights[weights->of[event].whole > 0 ? event : time];
}

static struct scaled_count count_of(const struct description *description,
				    const struct thread *thread, size_t event)
{
	if (description_is_suspect(description, event, ANY_CORE_TYPE))
		return (struct scaled_count) {};
	return work_count(description, &thread->work, event);
}

/* Such as the instructions of user space, if every tick found the thread in the kernel. */
static bool is_unsampled(const struct description *description, const struct thread *thread,
			 size_t event)
{
	uint32_t flags = description->events[event].flags;

	if (flags & PMUPIPE_EVENT_EXCLUDE_KERNEL)
		return thread->kernel_samples == thread->samples;
	return flags & PMUPIPE_EVENT_EXCLUDE_USER ? !thread->kernel_samples : !thread->samples;
}

static void divide(struct division *division, const struct call *call)
{
	struct thread_weights *weights = weights_of(division, call->thread);
	size_t time = division->description->nr_events;
	double part = call->weights[time] / weights->of[time].whole;

	for (size_t i = 0; i < time; i++) {
		struct scaled_count count = count_of(division->description, call->thread, i);
		struct progress progress = weights->of[i];

		if (is_unsampled(division->description, call->thread, i))
			count.total = 0;
		progress.whole = progress.whole > 0 ? progress.whole : weights->of[time].whole;
		count.total = take_part(&progress, weight_of(call, weights, i, time), count.total);
		weights->of[i].done = progress.done;
		weights->of[i].given = progress.given;
		count.raw = count.total;
		count.whole *= part;
		count.counted_part *= part;
		count.scaled_part *= part;
		division->share.counts[i] = count;
	}
	division->share.samples = call->samples;
	division->share.time_ns = take_part(&weights->of[time], call->weights[time],
					    call->thread->work.total->time_ns);
}

static struct function_total *total_of(struct division *division, const struct function *function)
{
	struct functions *functions = division->functions;
	struct function_total *total = map_get(&functions->by_function, (uintptr_t)function,
					       sizeof(*total));
	size_t nr_events = division->description->nr_events;

	if (!total->function) {
		total->function = function;
		total->self.counts = zeroed(2 * nr_events, sizeof(struct scaled_count));
		total->total.counts = total->self.counts + nr_events;
		total->intervals = usage_new(division->description);
		*append(functions->all, functions->nr) = total;
	}
	return total;
}

static void add_share(const struct division *division, struct function_share *to)
{
	to->samples += division->share.samples;
	to->time_ns += division->share.time_ns;
	for (size_t i = 0; i < division->description->nr_events; i++)
		count_add(&to->counts[i], division->share.counts[i]);
}

static void add_caller(struct division *division, struct function_total *callee,
		       const struct function *function)
{
	const void *key[] = { callee, function };
	struct caller *caller = map_get_key(&division->functions->callers, key, sizeof(key),
					    sizeof(*caller));

	if (!caller->function)
		*append(callee->callers, callee->nr_callers) = caller;
	caller->function = function;
	caller->samples += division->share.samples;
	caller->time_ns += division->share.time_ns;
}

static bool is_wanted(const struct filter *filter, const struct call *call)
{
	for (; filter->function && call; call = call->caller)
		if (name_matches(filter->function, call->function->name))
			return true;
	return !filter->function;
}

static void add_call(struct division *division, const struct call *call)
{
	struct functions *functions = division->functions;
	struct function_total *total;

	functions->samples += call->samples;
	functions->time_ns += division->share.time_ns;
	if (!is_wanted(division->filter, call))
		return;
	total = total_of(division, call->function);
	add_share(division, &total->self);
	total->nr_intervals += call->nr_intervals;
	if (call->intervals)
		usage_add(total->intervals, call->intervals);

	for (const struct call *frame = call; frame; frame = frame->caller) {
		total = total_of(division, frame->function);
		if (total->counted_for != call)
			add_share(division, &total->total);
		total->counted_for = call;
		/* Of a recursion, the caller that entered it. */
		if (frame->caller && frame->caller->function != frame->function)
			add_caller(division, total, frame->caller->function);
	}
}

static void add_unsampled(struct division *division, const struct thread *thread)
{
	const struct description *description = division->description;
	bool has_any = !thread->samples;

	division->share.samples = 0;
	division->share.time_ns = thread->samples ? 0 : thread->work.total->time_ns;
	for (size_t i = 0; i < description->nr_events; i++) {
		division->share.counts[i] = is_unsampled(description, thread, i) ?
					    count_of(description, thread, i) :
					    (struct scaled_count) { .counted = true };
		has_any |= division->share.counts[i].total != 0;
	}
	if (!has_any)
		return;
	total_of(division, &not_sampled)->counted_for = NULL;
	add_call(division, &(struct call) { .function = &not_sampled });
}

static int compare_functions(const void *a, const void *b)
{
	const struct function_total *left = *(struct function_total *const *)a;
	const struct function_total *right = *(struct function_total *const *)b;

	return compare_u64(&right->self.time_ns, &left->self.time_ns) ?:
	       compare_u64(&right->total.time_ns, &left->total.time_ns) ?:
	       strcmp(left->function->name, right->function->name);
}

static int compare_callers(const void *a, const void *b)
{
	const struct caller *left = *(struct caller *const *)a, *right = *(struct caller *const *)b;

	return compare_u64(&right->time_ns, &left->time_ns) ?:
	       strcmp(left->function->name, right->function->name);
}

static bool is_counted(const struct thread_totals *threads, const struct call *call)
{
	return call->samples && call->thread->work.total &&
	       is_subject(threads, call->thread->process);
}

void functions_make(struct functions *functions, const struct call_tree *tree,
		    const struct thread_totals *threads, const struct filter *filter)
{
	size_t nr_events = tree->description->nr_events;
	struct division division = {
		functions, tree->description, filter,
		.share.counts = zeroed(nr_events, sizeof(struct scaled_count)),
	};
	const struct thread *thread;

	map_for_each(const struct call, call, &tree->calls) {
		struct thread_weights *weights = weights_of(&division, call->thread);

		for (size_t i = 0; i <= nr_events; i++)
			weights->of[i].whole += call->weights[i];
	}
	map_for_each(const struct call, call, &tree->calls) {
		if (!is_counted(threads, call))
			continue;
		divide(&division, call);
		if (call->function)
			add_call(&division, call);
	}
	for (size_t i = 0; (thread = busy_thread(threads, i)); i++)
		if (tree->description->has_ips && !filter->span && !filter->function &&
		    is_subject(threads, thread->process))
			add_unsampled(&division, thread);

	sort(functions->all, functions->nr, compare_functions);
	for (size_t i = 0; i < functions->nr; i++)
		sort(functions->all[i]->callers, functions->all[i]->nr_callers, compare_callers);
	map_free(&division.threads);
	free(division.share.counts);
}

void functions_free(struct functions *functions)
{
	for (size_t i = 0; i < functions->nr; i++) {
		free(functions->all[i]->self.counts);
		free(functions->all[i]->intervals);
		free(functions->all[i]->callers);
	}
	free(functions->all);
	map_free(&functions->by_function);
	map_free(&functions->callers);
	*functions = (struct functions) {};
}
