/* SPDX-License-Identifier: MIT */
/* Empties perf's rings and reads its counters, a batch for each CPU at a time. */
#ifndef RECORD_PERF_COLLECTOR_H
#define RECORD_PERF_COLLECTOR_H

#include "packets.h"

struct perf_cpu {
	struct cpu_events events;
	struct batch batch;
	struct packets packets;
	struct cpu_reading reading, last_reading;
	uint64_t read_ns;		/* just before @reading */
	uint64_t head;			/* as far as the tasks know its ring */
	struct buffer wrapped;		/* the one record that goes round the ring's end */
};

/* Starts as all zero but for the first. */
struct collector {
	const struct plan *plan;
	struct perf_cpu *cpus;
	size_t nr_cpus;
	struct tasks tasks;
	struct perf_task *first_root;	/* of the threads that were attached to, or NULL */
	bool is_writing;
};

/* Until it is writing, batches only keep track. With @is_last, none is put off. */
void collector_collect(struct collector *collector, bool is_last);
void collector_start_writing(struct collector *collector);
void collector_stop_writing(struct collector *collector);

#endif
