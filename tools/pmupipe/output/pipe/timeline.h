/* SPDX-License-Identifier: MIT */
/* Writes runs of spans as timeline packets of the pipe protocol. */
#ifndef OUTPUT_PIPE_TIMELINE_H
#define OUTPUT_PIPE_TIMELINE_H

#include "model/span_tree.h"
#include "util/buffer.h"

/* As Arm NN's own. Only a label that is longer by itself makes a longer one. */
#define TIMELINE_PACKET_BYTES	4096

/* Starts as all zero but for @out. */
struct timeline_spans {
	FILE *out;
	struct buffer body;	/* of the next packet */
	uint64_t nr_guids;
	void *threads;
	void *labels;		/* that have been declared */
};

void timeline_spans_add(struct timeline_spans *spans, const struct span_run *run);
/* Writes the rest, and frees the contents. */
void timeline_spans_finish(struct timeline_spans *spans);

#endif
