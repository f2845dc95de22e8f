// SPDX-License-Identifier: MIT
#include <math.h>

#include "spans.h"

/* An open span's. The marks and the pools follow. */
struct span_state {
	struct run_mark run;
	struct mark *process;
	struct mark *thread;		/* these two are NULL unless its counts are multiplexed */
	struct mux_pool *nested;	/* by event and pool: of the runs within it */
};

static size_t nr_pools_of(const struct description *description)
{
	return description->nr_all_events * pools_per_event(description);
}

void span_estimates_init(struct span_estimates *estimates, const struct reader *reader)
{
	const struct description *description = &reader->description;

	*estimates = (struct span_estimates) {
		description, .is_needed = description->nr_events && reader->nr_paths,
		.counts = zeroed(description->nr_all_events, sizeof(*estimates->counts)),
	};
	interpolation_init(&estimates->interpolation, reader);
	for (size_t i = 0; i < description->nr_all_events; i++)
		estimates->counts[i] = NAN;
	for (int view = 0; view <= SPAN_PROCESS; view++)
		estimates->pools[view] = zeroed(nr_pools_of(description), sizeof(struct mux_pool));
}

void span_estimates_free(struct span_estimates *estimates)
{
	interpolation_free(&estimates->interpolation);
	free(estimates->counts);
	for (int view = 0; view <= SPAN_PROCESS; view++)
		free(estimates->pools[view]);
}

static bool is_multiplexed(const struct span_estimates *estimates, const struct span *span)
{
	return estimates->description->is_multiplexed && span->flags & SPAN_FROM_SAMPLER;
}

void span_estimates_begin(struct span_estimates *estimates, struct span *span)
{
	struct interpolation *interpolation = &estimates->interpolation;
	size_t mark_bytes = interpolation_mark_bytes(interpolation);
	size_t pool_bytes = nr_pools_of(estimates->description) * sizeof(struct mux_pool);
	bool has_pools = is_multiplexed(estimates, span);
	struct span_state *state;

	if (!estimates->is_needed)
		return;
	state = checked(malloc(sizeof(*state) + mark_bytes +
			       has_pools * (mark_bytes + pool_bytes)));
	*state = (struct span_state) { .process = (void *)(state + 1) };
	span->priv = state;
	interpolation_mark(interpolation, state->process, span->client->pid, 0, span->start_ns);
	if (!has_pools)
		return;
	state->thread = (void *)state->process + mark_bytes;
	state->nested = memset((void *)state->thread + mark_bytes, 0, pool_bytes);
	interpolation_mark(interpolation, state->thread, span->client->pid, span->thread,
			   span->start_ns);
}

/*
 * The span has the exact count; the samples only say how it divides among core types.
 * False if they do not have the thread running at all.
 */
static bool divide_count(struct mux_pool *pools, size_t nr, uint64_t count)
{
	struct mux_pool sum = {};

	for (size_t i = 0; i < nr; i++)
		mux_pool_add(&sum, &pools[i], 1);
	for (size_t i = 0; i < nr && sum.counted_ns; i++)
		pools[i].count = sum.count ? (double)count * (pools[i].count / sum.count) :
				 (double)count * (pools[i].counted_ns / sum.counted_ns);
	return sum.counted_ns || sum.waiting_ns;
}

/* The thread's task switches say for how long each event counted. Without, a count is useless. */
static void fill_pools(struct span_estimates *estimates, struct span_run *run)
{
	struct mux_pool *total = estimates->pools[SPAN_TOTAL], *self = estimates->pools[SPAN_SELF];
	const struct span *span = run->span;
	const struct span_state *state = span->priv;
	const struct span_state *outer = span->parent ? span->parent->priv : NULL;
	size_t nr_pools = pools_per_event(estimates->description);
	bool is_known = state->thread &&
			interpolation_since(&estimates->interpolation, state->thread, span->end_ns,
					    estimates->counts, total);

	for (size_t event = 0; event < estimates->description->nr_all_events; event++) {
		struct span_count *count = &span->counts[event];

		if (!count->counted || !is_known || isnan(estimates->counts[event]) ||
		    !divide_count(total + event * nr_pools, nr_pools, count->total)) {
			*count = (struct span_count) {};
			continue;
		}
		for (size_t i = event * nr_pools; i < (event + 1) * nr_pools; i++) {
			self[i] = total[i];
			mux_pool_add(&self[i], &state->nested[i], -1);
			if (outer && outer->nested)
				mux_pool_add(&outer->nested[i], &total[i], 1);
		}
	}
	run->pools[SPAN_TOTAL] = total;
	run->pools[SPAN_SELF] = self;
}

struct run_mark *span_run_mark(const struct span *span)
{
	return span->priv ? &((struct span_state *)span->priv)->run : NULL;
}

void span_estimates_end(struct span_estimates *estimates, struct span_run *run)
{
	const struct span *span = run->span;
	const struct span_state *state = span->priv;

	if (!state || span->flags & SPAN_UNFINISHED)
		return;
	if (is_multiplexed(estimates, span))
		fill_pools(estimates, run);
	if (span->flags & SPAN_ADOPTED ||
	    !interpolation_since(&estimates->interpolation, state->process, span->end_ns,
				 estimates->counts, estimates->pools[SPAN_PROCESS]))
		return;
	run->estimates = estimates->counts;
	run->is_short = (span->end_ns - span->start_ns) / 2 < estimates->period_ns;
	if (estimates->description->is_multiplexed)
		run->pools[SPAN_PROCESS] = estimates->pools[SPAN_PROCESS];
}
