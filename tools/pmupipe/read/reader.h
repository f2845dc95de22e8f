/* SPDX-License-Identifier: MIT */
/*
 * Turns a file, a pipe or a live source into records in time order. Its memory grows with
 * the CPUs, the names and the spans that are open at once, and not with the length.
 */
#ifndef READ_READER_H
#define READ_READER_H

#include <stdio.h>

#include "description.h"
#include "record.h"
#include "util/span_ways.h"

/* The most samples that are coalesced into one. */
#define MAX_COALESCED	32

/* Adds up samples in which nothing happens, for a handler that wants sums and surprises only. */
struct coalescing {
	int pace_event;		/* whose count must stay within a factor of two; or NO_EVENT */
	uint64_t tolerance_ns;	/* a tick that is this late stands alone */
	uint64_t edges_ns[2];	/* samples that start on both sides of these stay apart */
	bool keeps_ticks;	/* of threads, if they have functions. Else only of one function */
};

/* Any of these may be NULL. A record is valid during the call, unless it says more. */
struct record_handler {
	/* When a CPU begins to sample, and when its period changes. */
	void (*on_cpu)(void *context, unsigned int cpu, uint64_t period_ns);
	void (*on_slice)(void *context, const struct slice *slice);
	void (*on_sample)(void *context, const struct sample *sample);
	void (*on_task)(void *context, const struct task *task);
	void (*on_gap)(void *context, const struct gap *gap);
	/* Both or neither. A span is valid from one to the other. Unfinished ones end last. */
	void (*on_span_begin)(void *context, struct span *span);
	void (*on_span_end)(void *context, struct span *span);
	void (*on_value)(void *context, const struct counter_value *value);
	void (*on_faults)(void *context, const struct faults *faults);
	const struct coalescing *coalescing;
	void *context;
};

/* For a file, these are complete once it is open. */
struct reader {
	struct description description;
	struct client **clients;	/* in order of appearance */
	size_t nr_clients;
	struct span_path **paths;	/* the same */
	size_t nr_paths;
	uint64_t start_ns;		/* the description's, or a plain stream's first time */
	bool has_all_cpus;		/* of the machine: each has a ring */
	uint64_t *span_overheads;	/* by event: what is known to be the library's */
	uint64_t span_threads[NR_SPAN_WAYS][NR_SPAN_OBSTACLES];
};

/* "-" is standard input. Ends the program if there is no capture to read. */
struct reader *reader_open(const char *path, bool may_show_progress);
/* For the capture that this process writes to the memory file @fd, which is taken over. */
struct reader *reader_open_live(int fd);
/* Delivers all records of a file, as often as it is asked, or what is new of a live source. */
void reader_read(struct reader *reader, const struct record_handler *handler);
/* Of a live source: those that have left. */
void reader_forget_clients(struct reader *reader);
/* Unless @path is NULL, it first says if parts of the capture were missing. */
void reader_close(struct reader *reader, const char *path);

/* What a client's stream of the pipe protocol has declared. */
struct declarations {
	bool has_metadata;
	bool has_timeline_directory;
};

/* Writes that stream as it came, without the packets that only pmupipe knows. */
struct declarations reader_copy_client(struct reader *reader, uint64_t number, FILE *out);
bool reader_has_client(const struct reader *reader, uint64_t number);

/* An earlier export of samples is not one: it can be made again. */
bool is_capture_file(const char *path);
/* Prints the description of a capture, and then every packet, a line each. */
void dump_capture(const char *path);

#endif
