// SPDX-License-Identifier: MIT
#include <math.h>

#include "codec/events.h"
#include "slow_runs.h"

/* A function that fewer found in a run may be there by chance. */
#define MIN_SAMPLES	3
/* Of a longer run, only the end is known. */
#define LOG_LENGTH	2048
/* Of those, so many are enough to tell its functions. */
#define MAX_LOOKED_AT	128

/* A thread's latest samples. */
struct sample_log {
	uint64_t nr;
	uint64_t period_ns;
	const struct function *functions[LOG_LENGTH];
};

/* The runs of about one length. The sums lack the runs that do not know them. */
struct run_class {
	unsigned int level;
	double nr, time_ns;
	double nr_with_waits, wait_ns;
	double nr_with_instructions, instructions;
};

struct span_runs {
	double wait_ns;		/* these three are of the longest */
	double instructions;
	enum thread_state state;
	unsigned int nr_classes;
	struct run_class *classes;
};

struct function_time {
	const struct span_node *node;
	const struct function *function;
	double all_ns;
	double longest_ns;
	uint64_t nr_in_longest;
	uint64_t longest_run_ns;	/* the length of its run */
};

void slow_runs_init(struct slow_runs *runs, const struct reader *reader)
{
	const struct description *description = &reader->description;

	*runs = (struct slow_runs) {
		NO_EVENT, zeroed(reader->nr_paths, sizeof(struct span_runs)), reader->nr_paths,
	};
	/* Work in the kernel is work too, so one without :u or :k is the best. */
	for (size_t i = 0; i < description->nr_all_events; i++)
		if (description->events[i].code == PMUPIPE_INST_RETIRED &&
		    (runs->instructions == NO_EVENT ||
		     (description->events[runs->instructions].flags &&
		      !description->events[i].flags)))
			runs->instructions = (int)i;
}

void slow_runs_free(struct slow_runs *runs)
{
	for (size_t i = 0; i < runs->nr_paths; i++)
		free(runs->by_path[i].classes);
	free(runs->by_path);
	map_free(&runs->functions);
}

void slow_runs_add_sample(const struct sample *sample, struct thread *thread)
{
	struct sample_log *log = thread->log;

	if (!log)
		return;
	log->period_ns = sample->period_ns;
	log->functions[log->nr++ % LOG_LENGTH] = sample->stack[0];
}

void slow_runs_begin(struct run_mark *mark, struct thread *thread, bool has_ips)
{
	mark->thread = thread;
	if (!thread)
		return;
	memcpy(mark->states_ns, thread->states.ns, sizeof(mark->states_ns));
	if (has_ips)
		thread->log = thread->log ?: zeroed(1, sizeof(*thread->log));
	mark->nr_logged = thread->log ? thread->log->nr : 0;
}

/* Two to the octave. */
static unsigned int level_of(uint64_t time_ns)
{
	unsigned int octave = 62 - __builtin_clzll(time_ns | 2);

	return 2 * octave + (time_ns >> octave & 1);
}

static struct run_class *find_class(const struct span_runs *own, unsigned int level)
{
	for (unsigned int i = 0; i < own->nr_classes; i++)
		if (own->classes[i].level == level)
			return &own->classes[i];
	return NULL;
}

static void add_to_class(struct span_runs *own, uint64_t time_ns, double wait_ns,
			 double instructions)
{
	struct run_class *class = find_class(own, level_of(time_ns)) ?:
				  append(own->classes, own->nr_classes);

	class->level = level_of(time_ns);
	class->nr++;
	class->time_ns += (double)time_ns;
	class->nr_with_waits += !isnan(wait_ns);
	class->wait_ns += isnan(wait_ns) ? 0 : wait_ns;
	class->nr_with_instructions += !isnan(instructions);
	class->instructions += isnan(instructions) ? 0 : instructions;
}

static void add_functions(struct slow_runs *runs, const struct span_node *node,
			  const struct run_mark *mark, uint64_t longest_run_ns)
{
	const struct sample_log *log = mark->thread->log;
	uint64_t nr = log ? log->nr - mark->nr_logged : 0, known = MIN(nr, LOG_LENGTH);
	uint64_t looked_at = MIN(known, MAX_LOOKED_AT);

	for (uint64_t i = 0; i < looked_at; i++) {
		uint64_t nth = log->nr - known + i * known / looked_at;
		const void *key[] = { node, log->functions[nth % LOG_LENGTH] };
		struct function_time *time = map_get_key(&runs->functions, key, sizeof(key),
							 sizeof(*time));
		double time_ns = (double)log->period_ns * (double)nr / (double)looked_at;

		time->node = node;
		time->function = key[1];
		time->all_ns += time_ns;
		if (!longest_run_ns)
			continue;
		if (time->longest_run_ns != longest_run_ns)
			*time = (struct function_time) {
				node, key[1], time->all_ns, .longest_run_ns = longest_run_ns,
			};
		time->longest_ns += time_ns;
		time->nr_in_longest++;
	}
}

/* Returns how long it waited, or NaN. */
static double find_waits(const struct run_mark *mark, enum thread_state *longest)
{
	uint64_t all_ns = 0, longest_ns = 0;

	if (!mark || !mark->thread)
		return NAN;
	for (int state = STATE_RUNNING + 1; state < NR_STATES; state++) {
		uint64_t time_ns = mark->thread->states.ns[state] - mark->states_ns[state];

		all_ns += time_ns;
		if (time_ns > longest_ns)
			*longest = state;
		longest_ns = MAX(longest_ns, time_ns);
	}
	return (double)all_ns;
}

void slow_runs_end(struct slow_runs *runs, const struct span_tree *tree, const struct span_run *run,
		   const struct run_mark *mark)
{
	const struct span *span = run->span;
	const struct histogram *times = &run->node->total.times;
	uint64_t time_ns = span->end_ns - span->start_ns;
	enum thread_state state = STATE_SLEEPING;
	struct scaled_count count = {};
	double wait_ns, instructions;
	struct span_runs *own;

	if (span->flags & (SPAN_UNFINISHED | SPAN_ADOPTED) || span->path->is_overflow ||
	    span->path->index >= runs->nr_paths)
		return;
	own = &runs->by_path[span->path->index];
	if (runs->instructions != NO_EVENT)
		count = span_run_count(tree, run, runs->instructions,
				       own_view(run->node, runs->instructions));
	instructions = count.counted ? (double)count.total : NAN;
	wait_ns = find_waits(mark, &state);
	/* Not the first, so that a name that is used once takes little memory. */
	if (times->count)
		add_to_class(own, time_ns, wait_ns, instructions);
	if (mark && mark->thread)
		add_functions(runs, run->node, mark, time_ns > times->max ? time_ns : 0);
	if (time_ns > times->max)
		*own = (struct span_runs) { wait_ns, instructions, state, own->nr_classes,
					    own->classes };
}

/* The median of a histogram is not exact, and so may be of the next class. */
static const struct run_class *ordinary_class(const struct span_runs *own, uint64_t median_ns)
{
	unsigned int level = level_of(median_ns);

	return find_class(own, level) ?: find_class(own, level - 1) ?: find_class(own, level + 1);
}

static void find_function(const struct slow_runs *runs, const struct span_node *node,
			  struct slow_run *slow)
{
	/* It must account for a good part of the difference. */
	double most_ns = (slow->longest.cpu_ns - slow->ordinary.cpu_ns) / 4;

	map_for_each(const struct function_time, time, &runs->functions) {
		double usual_ns;

		if (time->node != node || time->longest_run_ns != node->total.times.max ||
		    time->nr_in_longest < MIN_SAMPLES)
			continue;
		usual_ns = (time->all_ns - time->longest_ns) /
			   (double)(node->total.times.count - 1);
		if (time->longest_ns - usual_ns <= most_ns)
			continue;
		most_ns = time->longest_ns - usual_ns;
		slow->function = time->function;
		slow->longest.function_ns = MIN(time->longest_ns, slow->longest.cpu_ns);
		slow->ordinary.function_ns = MAX(usual_ns, 0);
	}
}

static struct run_figures figures_of(double time_ns, double wait_ns, double instructions)
{
	return (struct run_figures) {
		isnan(wait_ns) ? time_ns : MAX(time_ns - wait_ns, 1), wait_ns, instructions,
	};
}

struct slow_run slow_runs_explain(const struct slow_runs *runs, const struct span_node *node)
{
	const struct span_runs *own = &runs->by_path[node->place];
	const struct histogram *times = &node->total.times;
	const struct run_class *class = ordinary_class(own, histogram_percentile(times, 50));
	struct slow_run slow = { .state = own->state };
	double more_cpu_ns, more_work_ns;

	if (!class)
		return slow;
	slow.longest = figures_of((double)times->max, own->wait_ns, own->instructions);
	slow.ordinary = figures_of(class->time_ns / class->nr,
				   class->wait_ns / class->nr_with_waits,
				   class->instructions / class->nr_with_instructions);
	more_cpu_ns = slow.longest.cpu_ns - slow.ordinary.cpu_ns;
	if (slow.longest.wait_ns - slow.ordinary.wait_ns >= more_cpu_ns) {
		slow.cause = SLOW_WAIT;
		return slow;
	}
	/* What the further instructions would have taken at the usual rate. */
	more_work_ns = (slow.longest.instructions / slow.ordinary.instructions - 1) *
		       slow.ordinary.cpu_ns;
	if (more_work_ns >= more_cpu_ns / 2)
		slow.cause = SLOW_WORK;
	else if (!isnan(more_work_ns) && !isnan(slow.longest.wait_ns))
		slow.cause = SLOW_RATE;
	find_function(runs, node, &slow);
	return slow;
}
