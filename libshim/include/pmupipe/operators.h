/* SPDX-License-Identifier: MIT */
/* For a runtime: spans that are the nodes of its graph, which reports add up by operator. */
#ifndef PMUPIPE_OPERATORS_H
#define PMUPIPE_OPERATORS_H

#include "profiler.h"

#ifdef __cplusplus
extern "C" {
#endif

enum pmupipe_node_kind {
	PMUPIPE_NODE_OPERATOR = 1,
	PMUPIPE_NODE_BARRIER = 2,	/* a thread waits for the others of the enclosing span */
	/* The runs of these two get the estimated counts of their whole process. */
	PMUPIPE_NODE_LAYER = 3,
	PMUPIPE_NODE_INFERENCE = 4,
};

/**
 * struct pmupipe_node - what a span is. The texts are copied
 * @size: sizeof(struct pmupipe_node)
 * @kind: an &enum pmupipe_node_kind
 * @name: the span's, like "ffn_up-3"
 * @type: its operator, like "MUL_MAT", or NULL
 * @shape: of its tensors, or NULL
 * @backend: or NULL
 */
struct pmupipe_node {
	size_t size;
	unsigned int kind;
	const char *name;
	const char *type;
	const char *shape;
	const char *backend;
};

/* Like pmupipe_intern(). NULL if the size or the kind is wrong. */
const struct pmupipe_name *pmupipe_intern_node(const struct pmupipe_node *node);

/* It comes in arrays, so it will never grow. */
struct pmupipe_span_amount {
	const struct pmupipe_name *unit;
	uint64_t amount;
};

/**
 * struct pmupipe_past_span - a run that was timed by other means, such as a runtime's profiler
 * @size: sizeof(struct pmupipe_past_span)
 * @handle: from pmupipe_span_within()
 * @tid: the kernel's id of the thread that ran it
 * @start_ns: of CLOCK_MONOTONIC_RAW
 * @end_ns: likewise
 * @nested_ns: the time of the runs within it
 * @amounts: as for pmupipe_span_add()
 * @nr_amounts: up to 64
 */
struct pmupipe_past_span {
	size_t size;
	const struct pmupipe_span_handle *handle;
	uint32_t tid;
	uint64_t start_ns;
	uint64_t end_ns;
	uint64_t nested_ns;
	const struct pmupipe_span_amount *amounts;
	size_t nr_amounts;
};

/*
 * Give the runs within a span before its own.
 * -ENOTCONN: nobody listens to spans. -ENOBUFS: the calling thread's ring is full, and
 * nothing was written or counted as dropped, so try again in a millisecond.
 */
int pmupipe_span_record(const struct pmupipe_past_span *span);

#ifdef __cplusplus
}
#endif

#endif
