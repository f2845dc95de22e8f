/* SPDX-License-Identifier: MIT */
/* Writes Chrome's JSON trace format, an event a line. Names may be any bytes. */
#ifndef OUTPUT_TRACE_EVENTS_H
#define OUTPUT_TRACE_EVENTS_H

#include <jansson.h>
#include <stdint.h>

struct trace_lane {
	uint32_t pid;
	uint32_t tid;
};

void trace_begin(FILE *out);
void trace_end(FILE *out);

/* These two take over @name. */
void trace_name_process(FILE *out, uint32_t pid, char *name);
void trace_name_lane(FILE *out, struct trace_lane lane, char *name);
/* Takes over @args, which may be NULL. */
void trace_slice(FILE *out, struct trace_lane lane, const char *category, const char *name,
		 uint64_t start_ns, uint64_t end_ns, json_t *args);
/* The same for one that need not nest with the others of its lane. @id is its alone. */
void trace_async_slice(FILE *out, struct trace_lane lane, const char *category, const char *name,
		       uint64_t start_ns, uint64_t end_ns, json_t *args, uint64_t id);
/* A line across all lanes. */
void trace_instant(FILE *out, const char *category, const char *name, uint64_t timestamp_ns);

/* What all values of a counter have in common, escaped once. Free it with free(). */
char *trace_counter(const char *name, const char *units);
/* @value holds from @start_ns on. */
void trace_value(FILE *out, uint32_t pid, const char *counter, uint64_t start_ns, double value);

#endif
