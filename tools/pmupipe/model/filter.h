/* SPDX-License-Identifier: MIT */
/* The part of a capture that a user asks about. A NULL filter admits everything. */
#ifndef MODEL_FILTER_H
#define MODEL_FILTER_H

#include "read/capture.h"
#include "span_tree.h"

/* Starts as all zero. */
struct filter {
	/* As written, or NULL. */
	const char *time;
	const char *cpu_list;
	const char *thread;
	const char *span;

	uint64_t origin_ns;	/* where the whole capture starts; 0 without any of those */
	uint64_t from_ns;
	uint64_t to_ns;
	struct pmupipe_cpus cpus;
	uint32_t id;		/* @thread, if it is a number */
	void *tids;		/* those whose name it matches */
};

static inline bool filter_is_set(const struct filter *filter)
{
	return filter && (filter->time || filter->cpu_list || filter->thread || filter->span);
}

/* Reads the capture if it must, and rewinds it. A wrong filter ends the program. */
void filter_prepare(struct filter *filter, struct capture *capture);
void filter_free(struct filter *filter);

/* A sample, with the switches that divide it, goes by the time of its start. */
void filter_mark(const struct filter *filter, struct item *item);
bool filter_admits_time(const struct filter *filter, uint64_t raw_ns);
bool filter_admits_thread(const struct filter *filter, uint32_t pid, uint64_t tid);
/* By its start, its thread, and its name or that of a span around it. */
bool filter_admits_span(const struct filter *filter, uint32_t pid, const struct span_run *run);

#endif
