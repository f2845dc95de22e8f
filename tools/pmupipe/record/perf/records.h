/* SPDX-License-Identifier: MIT */
/* The records that our perf events write. */
#ifndef RECORD_PERF_RECORDS_H
#define RECORD_PERF_RECORDS_H

#include "plan.h"

/* Only the link register names the caller of a leaf. */
#ifdef __aarch64__
#define USER_REGISTERS	(UINT64_C(1) << 30)
#else
#define USER_REGISTERS	0
#endif

struct group_values {
	uint64_t nr;
	uint64_t counts[];
};

/* Whose record it is. Every record but a sample ends with it. */
struct sample_id {
	uint32_t pid;
	uint32_t tid;
	uint64_t time_ns;
};

/*
 * The group's values follow if ticks have counts, and then a tick's stack and registers. A switch
 * has its period of 1 before the values, and a major fault has that alone.
 */
struct sample_record {
	struct perf_event_header header;
	uint64_t ip;
	struct sample_id id;
	uint64_t rest[];
};

/* Its values are of two events at least, and its stack is empty or has a mark and an address. */
static inline bool is_tick(const struct sample_record *sample)
{
	return sample->header.size == sizeof(*sample) || sample->rest[0] != 1;
}

static inline const struct group_values *values_of(const struct sample_record *sample)
{
	return (const void *)sample->rest;
}

static inline const struct sample_record *next_sample(const struct sample_record *sample)
{
	return (const void *)((const char *)sample + sample->header.size);
}

static inline uint64_t sample_type_of(const struct plan *plan)
{
	return PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
	       (plan->ticks_have_counts ? PERF_SAMPLE_READ : 0);
}

/* Of a fork, or an exit. */
struct fork_record {
	struct perf_event_header header;
	uint32_t pid, parent_pid;
	uint32_t tid, parent_tid;
};

struct comm_record {
	struct perf_event_header header;
	uint32_t pid, tid;
	char comm[];
};

/* Of a whole CPU: the other task. */
struct switch_record {
	struct perf_event_header header;
	uint32_t pid, tid;
};

struct lost_record {
	struct perf_event_header header;
	uint64_t id;
	uint64_t nr;
};

static inline const struct sample_id *id_of(const struct perf_event_header *record)
{
	if (record->type == PERF_RECORD_SAMPLE)
		return &((const struct sample_record *)record)->id;
	return (const struct sample_id *)((const char *)record + record->size) - 1;
}

#endif
