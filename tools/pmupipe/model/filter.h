/* SPDX-License-Identifier: MIT */
/* The part of a capture that a user asks about. */
#ifndef MODEL_FILTER_H
#define MODEL_FILTER_H

#include "read/reader.h"
#include "util/map.h"

/* Starts as all zero, which admits everything. */
struct filter {
	/* As written, or NULL. */
	const char *time;
	const char *cpu_list;
	const char *thread;
	const char *span;
	const char *function;	/* applies to the functions alone */
	unsigned int skip;	/* runs of warm-up, which applies to spans alone */

	uint64_t origin_ns;	/* where the whole capture starts; 0 without the first three */
	uint64_t from_ns;
	uint64_t to_ns;
	struct pmupipe_cpus cpus;
	uint32_t id;		/* @thread, if it is a number */
	struct map tids;	/* those whose name it matches. Free it with map_free() */
};

/* Reads the capture if it must. A wrong filter ends the program. */
void filter_prepare(struct filter *filter, struct reader *reader);
/* By its start, its thread, and its name or that of a span around it. */
bool filter_admits_span(const struct filter *filter, const struct span *span);

static inline bool filter_is_set(const struct filter *filter)
{
	return filter->time || filter->cpu_list || filter->thread || filter->span || filter->skip;
}

static inline bool filter_admits_time(const struct filter *filter, uint64_t raw_ns)
{
	return !filter->time || (raw_ns >= filter->from_ns && raw_ns < filter->to_ns);
}

static inline bool filter_admits_cpu(const struct filter *filter, unsigned int cpu)
{
	return !filter->cpu_list || pmupipe_cpus_has(&filter->cpus, cpu);
}

/* A sample, with the slices that divide it, goes by the time of its start. */
static inline bool filter_admits_sample(const struct filter *filter, unsigned int cpu,
					uint64_t start_ns)
{
	return filter_admits_cpu(filter, cpu) && filter_admits_time(filter, start_ns);
}

static inline bool filter_admits_thread(const struct filter *filter, uint32_t pid, uint64_t tid)
{
	if (!filter->thread)
		return true;
	return filter->id ? filter->id == pid || filter->id == tid : !!map_find(&filter->tids, tid);
}

#endif
