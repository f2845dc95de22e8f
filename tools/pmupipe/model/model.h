/* SPDX-License-Identifier: MIT */
/* All that one pass over a capture yields, and that every command and output reads. */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include "cgroup_totals.h"
#include "cpu_totals.h"
#include "findings.h"
#include "functions.h"
#include "losses.h"
#include "operators.h"
#include "rates.h"
#include "slow_runs.h"
#include "states.h"
#include "timeline.h"

/* Of a client's counter on one core. Values are as sent, before the multiplier. */
struct counter_total {
	uint64_t samples;
	uint64_t sum;
	uint32_t last;
	uint32_t min;
	uint32_t max;
	bool is_known;	/* its last value, which may be of an earlier interval */
};

struct unfinished_span {
	const struct client *client;
	const struct span_node *node;
	uint64_t thread;
	uint64_t start_ns;	/* raw */
	uint64_t open_ns;	/* at least */
	bool on_timeline;
};

struct model {
	struct reader *reader;
	const struct description *description;
	const struct filter *filter;
	uint64_t origin_ns;	/* raw: the moment that users know as 0 */
	uint64_t delayed_until_ns;	/* raw: spans that began earlier are left out */
	size_t core_type;	/* of all its CPUs, or ANY_CORE_TYPE */
	struct metrics metrics;
	struct cpu_totals cpus;
	struct thread_totals threads;
	struct call_tree calls;
	struct functions functions;
	struct span_tree spans;
	struct span_tree flat_spans;
	struct unfinished_span *unfinished;	/* the longest first */
	size_t nr_unfinished;

	/* A live source has none of these. */
	struct operators operators;		/* set their grouping before it is loaded */
	struct states states;
	struct cgroup_totals cgroups;
	struct slow_runs slow_runs;
	struct rates rates;
	struct stalls stalls;
	struct trigger trigger;			/* all zero unless a flight recorder wrote it */
	const struct thread *triggering;	/* or NULL */
	struct findings findings;
};

/* @filter has been prepared, and outlives the model. Without @metrics there are none. */
struct model *model_new(struct reader *reader, const struct filter *filter,
			const struct metric_options *metrics);
void model_free(struct model *model);

/* Reads a file, and completes the model. @observer may be NULL. */
void model_load(struct model *model, const struct observer *observer, void *context);
/* After that, shows it all to an observer who needs the complete model first. */
void model_replay(struct model *model, const struct observer *observer, void *context);

/* For a live source: adds what is new, completes an interval, and begins the next. */
void model_read(struct model *model);
void model_finish(struct model *model);
/* As for cpu_totals_clear(). */
void model_restart(struct model *model, bool keeps_uncounted);

/* Of one core, and of all. The last value of all means nothing unless there is just one. */
struct counter_total counter_core(const struct counter *counter, unsigned int core);
struct counter_total counter_summary(const struct counter *counter);

/* What the samples cover or, without any, the whole recording. */
static inline uint64_t model_duration_ns(const struct model *model)
{
	return model->cpus.end_ns - model->cpus.start_ns ?:
	       model->description->end_ns - model->description->start_ns;
}

/* Since the moment that users know as 0. */
static inline uint64_t model_time_ns(const struct model *model, uint64_t raw_ns)
{
	return raw_ns - MIN(raw_ns, model->origin_ns);
}

#endif
