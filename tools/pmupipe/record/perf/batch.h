/* SPDX-License-Identifier: MIT */
/*
 * One CPU's time between two readings of its counters, cut into slices at each tick and switch.
 * A record that has counts gives them to the slices since the last such record of its thread. The
 * other slices share the rest by their time, so that each batch adds up to the reading exactly.
 */
#ifndef RECORD_PERF_BATCH_H
#define RECORD_PERF_BATCH_H

#include "events.h"
#include "tasks.h"
#include "util/buffer.h"

enum slice_end { END_TICK, END_TICKS, END_SWITCH, END_LOST, END_THROTTLED, END_BATCH };

struct perf_slice {
	uint64_t end_ns;
	uint64_t time_ns;
	enum slice_end end;
	uint32_t earlier_open;		/* as in the account */
	struct account *account;	/* NULL once it has its counts, or if it gets none */
	bool is_idle;
	uint16_t departure;		/* these three are of a switch */
	uint32_t next_id;		/* a PMUPIPE_ID_*, unless there is a next task */
	struct perf_task *next;
	const struct sample_record *tick;	/* NULL for one in the kernel that perf withheld */
	uint64_t nr_missing;		/* records or ticks */
	uint64_t major_faults;
	uint64_t nr_ticks;		/* of END_TICKS: those that follow @tick in the ring */
	const struct sample_record *last_tick;
	uint64_t counts[];		/* by column */
};

struct batch {
	const struct plan *plan;
	const struct cpu_events *events;
	struct tasks *tasks;
	size_t slice_bytes;
	struct buffer slices;
	uint64_t number;
	uint64_t start_ns;
	uint64_t last_ns;		/* the end of the last slice */
	size_t nr_switches;

	/* Who has the CPU. */
	struct perf_task *task;
	uint32_t id;
	bool is_known;			/* or else the next record says who has had it so far */
	struct account *account;
	struct account *of_cpu;		/* NULL for a program, whose threads have their own */
	struct account *unattributed;
	const struct group_values *at_switch;	/* from the sample that precedes its record */
	uint64_t major_faults;		/* since the last slice */
	uint64_t throttled_ns;		/* since when, or 0 */
	uint64_t given[MAX_COLUMNS];	/* to all slices so far */
};

#define for_each_slice(slice, batch)							\
	for (struct perf_slice *(slice) = (void *)(batch)->slices.data;			\
	     (uint8_t *)(slice) != (batch)->slices.data + (batch)->slices.used;		\
	     (slice) = (void *)((uint8_t *)(slice) + (batch)->slice_bytes))

void batch_init(struct batch *batch, const struct plan *plan, const struct cpu_events *events,
		struct tasks *tasks);
void batch_free(struct batch *batch);
/* @record must stay until the batch has been written. */
void batch_add(struct batch *batch, const struct perf_event_header *record);
/*
 * After batch_add() of @record: takes the ticks of the same thread that follow it, before @end and
 * up to @until_ns, as one slice. Returns their bytes.
 */
size_t batch_add_ticks(struct batch *batch, const struct perf_event_header *record, const void *end,
		       uint64_t until_ns);
/* If no record has said who has the CPU. @task may be NULL, and then @id is a PMUPIPE_ID_*. */
void batch_assume(struct batch *batch, struct perf_task *task, uint32_t id);
/* @counts are since the events were opened. Any that find no slice wait for the next batch. */
void batch_close(struct batch *batch, uint64_t end_ns, const uint64_t *counts);
/* Once it has been written. */
void batch_restart(struct batch *batch);
struct account *batch_account(const struct batch *batch, struct perf_task *task);

#endif
