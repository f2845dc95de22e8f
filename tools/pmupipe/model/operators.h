/* SPDX-License-Identifier: MIT */
/* The nodes of a runtime's graphs, added up by operator. Each has only what it did itself. */
#ifndef MODEL_OPERATORS_H
#define MODEL_OPERATORS_H

#include "span_tree.h"

enum operator_grouping { BY_TYPE, BY_NODE, BY_SHAPE, BY_NAME, NR_GROUPINGS };

/* The part of an operator, or of all, that ran within spans of one name. */
struct phase {
	const char *name;
	uint64_t count;
	uint64_t time_ns;
};

struct operator {
	struct span_node *sum;		/* its time is that of the threads that began its runs */
	uint64_t wait_ns;		/* of all threads, at its barriers */
	uint64_t own_wait_ns;		/* the part of that which those threads waited */
	struct map phases;		/* by name */
};

struct operators {
	enum operator_grouping grouping;
	struct span_tree sums;
	struct map by_key;
	struct operator **all;		/* the longest first */
	size_t nr;
	bool has_types;			/* which Arm NN does not give */
	struct map phases;
	uint64_t time_ns;		/* of all */
	struct span_tree barriers;	/* one sum of all, or none */
};

/* It must not move. The texts are the reader's, but for the names of the sums. */
void operators_make(struct operators *operators, const struct span_tree *spans,
		    enum operator_grouping grouping);
void operators_free(struct operators *operators);
/* The name of the sum that @node belongs to, to be freed. */
char *operator_name(const struct span_node *node, enum operator_grouping grouping);
const char *operator_grouping_name(enum operator_grouping grouping);

/* From its beginning until all of its threads are done. */
static inline uint64_t operator_time_ns(const struct operator *operator)
{
	return operator->sum->total.self_ns + operator->own_wait_ns;
}

/* Of all threads. */
static inline uint64_t operator_work_ns(const struct operator *operator)
{
	return operator->sum->total.self_ns + operator->sum->total.adopted_ns;
}

/* The share of its threads' time in which they waited for each other. NaN if none did. */
double operator_imbalance(const struct operator *operator);

enum bound { BOUND_UNKNOWN, BOUND_CORE, BOUND_MEMORY };

/* @counts are by event, and @events those of the capture. */
enum bound bound_of(const struct capture_event *events, size_t nr_events,
		    const struct scaled_count *counts);

#endif
