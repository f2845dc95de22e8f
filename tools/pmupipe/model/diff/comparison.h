/* SPDX-License-Identifier: MIT */
/* What the captures of two sides measured, for the whole and for each span. */
#ifndef MODEL_DIFF_COMPARISON_H
#define MODEL_DIFF_COMPARISON_H

#include "model/model.h"
#include "model/spread.h"

enum side { SIDE_A, SIDE_B, NR_SIDES };

/* The events follow these. */
enum { MEASURE_TIME, MEASURE_CPU_TIME, FIRST_EVENT_MEASURE };

/* Events are the same if their code and flags are, however they were spelt. */
struct measure {
	char *name;
	uint32_t code;
	uint32_t flags;
	const char *absent_from;	/* the first capture that did not record it, or NULL */
	double limit_percent;		/* NaN without one */
};

/* One measure of one subject on one side. */
struct amount {
	double sum;
	double self;		/* the part of @sum that no nested span has */
	uint64_t nr_runs;	/* in the captures that counted it */
	struct spread spread;	/* of the runs whose own value is known */
	enum quality quality;	/* the worst of those that counted it */
};

/* The totals, whose runs are the captures; or a span. */
struct subject {
	enum span_kind kind;
	const char *name;			/* NULL for the totals */
	bool is_operator;			/* the sum of its nodes, or of all barriers */
	uint64_t nr_runs[NR_SIDES];
	struct amount *amounts[NR_SIDES];	/* by measure */
	bool is_wanted;			/* a span that --span does not leave out */
};

/* In B, @child ran directly within @parent. */
struct nesting {
	const struct subject *child;
	const struct subject *parent;	/* NULL at the top */
};

struct compared_function {
	const struct function *function;
	uint64_t samples[NR_SIDES];
	double change;			/* of the measure that they are ranked by */
	bool within_noise;		/* of the sampling */
	double self[][NR_SIDES];	/* by measure, the mean of the captures. None for time */
};

/* Whose counts the totals are. */
enum scope { SCOPE_NONE, SCOPE_PROGRAM, SCOPE_CPUS };

struct core_share {
	char *name;	/* the PMU and the part number */
	double share;	/* of the time that the totals cover */
	const struct capture_cores *cores;
};

struct input {
	const char *path;
	enum side side;
	struct reader *reader;
	enum scope scope;
	struct pmupipe_cpus cpus;	/* those sampled */
	bool has_all_cpus;
	bool has_spans;
	bool is_empty;			/* its scope never ran */
	uint64_t lost_switches;
	struct losses losses;
	uint64_t nr_unended_layers;	/* on a timeline, of a program whose fate is not known */
	uint64_t nr_abandoned;		/* spans that were open when their process exited */
	const char *last_abandoned;	/* the name of the one that began last, or NULL */
	struct core_share *cores;
	size_t nr_cores;
};

/* Starts as all zero. */
struct comparison {
	struct input *inputs;		/* those of A first */
	size_t nr_inputs;
	size_t nr_captures[NR_SIDES];
	const char **patterns;		/* of --span, which leaves the totals out */
	size_t nr_patterns;
	bool no_spans;
	enum operator_grouping grouping;
	unsigned int skip;		/* runs of warm-up */
	struct measure *measures;
	size_t nr_measures;
	struct subject totals;
	struct subject whole;		/* what is known of the totals, even with --span */
	struct subject **spans;		/* the wanted ones, the longest first; then the others */
	size_t nr_spans;		/* that are wanted */
	size_t nr_all_spans;
	struct nesting *nestings;
	size_t nr_nestings;
	struct map spans_by_name;
	struct compared_function **functions;	/* the greatest change first */
	size_t nr_functions;
	size_t function_measure;
	struct map functions_by_name;
};

/* Opens the inputs and finds the measures. One that is no capture ends the program. */
void comparison_open(struct comparison *comparison);
void comparison_read(struct comparison *comparison);
void comparison_free(struct comparison *comparison);

/* For the reader of one input. NULL with --no-spans. A node stands for its operator. */
struct subject *comparison_span(struct comparison *comparison, const struct span_node *node);
/* The index among @events of the one that is @measure, or NO_EVENT. */
int measure_event(const struct measure *measure, const struct capture_event *events, size_t nr);
/* @events has, by measure, the index among the capture's, of which @nr_events are sampled. */
void comparison_add_function(struct comparison *comparison, enum side side,
			     const struct function_total *total, const int *events,
			     size_t nr_events);
void comparison_rank_functions(struct comparison *comparison);
void input_read(struct input *input, struct comparison *comparison);

static inline const char *subject_kind_name(const struct subject *span)
{
	return span_kind_name(span->is_operator && span->kind == SPAN_LAYER ? SPAN_OPERATOR :
									      span->kind);
}

static inline bool subject_is_on_both_sides(const struct subject *subject)
{
	return subject->nr_runs[SIDE_A] && subject->nr_runs[SIDE_B];
}

/* Spans have no CPU time, and neither have whole CPUs. */
static inline bool subject_has_measure(const struct subject *subject, size_t measure)
{
	return measure != MEASURE_CPU_TIME || subject->amounts[SIDE_A][measure].nr_runs ||
	       subject->amounts[SIDE_B][measure].nr_runs;
}

#endif
