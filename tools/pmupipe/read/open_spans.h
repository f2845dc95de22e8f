/* SPDX-License-Identifier: MIT */
/* A client's spans that are known to have begun, for as long as no end of theirs has been read. */
#ifndef READ_OPEN_SPANS_H
#define READ_OPEN_SPANS_H

#include <stdbool.h>

#include "util/map.h"

struct open_span {
	uint32_t path;		/* 0 for none */
	uint32_t tid;
	uint64_t start_ns;
	uint64_t seen_ns;
	bool detached;
};

/* One path in one ring, of which the recorder may have found a span on the thread's stack. */
struct stacked_span {
	uint64_t key;
	uint64_t gone_before_ns;	/* those that began earlier are off the stack */
	struct open_span open;
};

/* Starts as all zero. */
struct open_spans {
	struct map stacked;	/* by ring and path */
	struct map detached;	/* by path and start */
	struct open_span *left;	/* can no longer end; after open_spans_finish(), all of them */
	size_t nr_left;
};

struct stacked_span *open_spans_stacked(struct open_spans *spans, uint32_t ring, uint32_t path);
void open_spans_add_stacked(struct open_spans *spans, uint32_t ring, struct open_span open);
/* Before or after that: the span has ended, or left the stack. */
void stacked_span_remove(struct stacked_span *stacked, uint64_t start_ns);

/* In either order. */
void open_spans_add_detached(struct open_spans *spans, struct open_span open);
void open_spans_end_detached(struct open_spans *spans, struct open_span ended);

/* Gathers the rest in @left, in order of their start. Only that is left to free. */
void open_spans_finish(struct open_spans *spans);

#endif
