// SPDX-License-Identifier: MIT
#include <inttypes.h>

#include "events.h"
#include "output/json/json.h"

/* Times are in microseconds. A double would lose the nanoseconds. */
#define MICROS		"%" PRIu64 ".%03" PRIu64

#define DUMP_FLAGS	(JSON_COMPACT | JSON_ENCODE_ANY | JSON_ENSURE_ASCII)

/* Takes over @value. */
static char *dumped(json_t *value)
{
	char *text = checked(json_dumps(value, DUMP_FLAGS));

	json_decref(value);
	return text;
}

/* Each event begins with a comma, so the first must be this one. */
void trace_begin(FILE *out)
{
	fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n", out);
	fputs("{\"ph\":\"M\",\"name\":\"process_sort_index\",\"pid\":0,\"args\":{\"sort_index\":0}}",
	      out);
}

void trace_end(FILE *out)
{
	fputs("\n]}\n", out);
}

static void put_name(FILE *out, const char *kind, struct trace_lane lane, char *name)
{
	char *text = dumped(json_text(name));

	fprintf(out, ",\n{\"ph\":\"M\",\"name\":\"%s\",\"pid\":%u,\"tid\":%u,\"args\":{\"name\":%s}}",
		kind, lane.pid, lane.tid, text);
	free(text);
	free(name);
}

void trace_name_process(FILE *out, uint32_t pid, char *name)
{
	put_name(out, "process_name", (struct trace_lane) { pid, pid }, name);
}

void trace_name_lane(FILE *out, struct trace_lane lane, char *name)
{
	put_name(out, "thread_name", lane, name);
}

void trace_slice(FILE *out, struct trace_lane lane, const char *category, const char *name,
		 uint64_t start_ns, uint64_t end_ns, json_t *args)
{
	char *text = dumped(json_text(name)), *details = dumped(args ?: json_object());

	fprintf(out,
		",\n{\"ph\":\"X\",\"cat\":\"%s\",\"name\":%s,\"pid\":%u,\"tid\":%u,\"ts\":" MICROS
		",\"dur\":" MICROS ",\"args\":%s}",
		category, text, lane.pid, lane.tid, start_ns / 1000, start_ns % 1000,
		(end_ns - start_ns) / 1000, (end_ns - start_ns) % 1000, details);
	free(text);
	free(details);
}

void trace_async_slice(FILE *out, struct trace_lane lane, const char *category, const char *name,
		       uint64_t start_ns, uint64_t end_ns, json_t *args, uint64_t id)
{
	char *text = dumped(json_text(name)), *details = dumped(args ?: json_object());

	for (int is_end = 0; is_end <= 1; is_end++) {
		uint64_t at_ns = is_end ? end_ns : start_ns;

		fprintf(out,
			",\n{\"ph\":\"%c\",\"cat\":\"%s\",\"name\":%s,\"pid\":%u,\"tid\":%u,\"ts\":"
			MICROS ",\"id2\":{\"local\":\"%#" PRIx64 "\"},\"args\":%s}",
			is_end ? 'e' : 'b', category, text, lane.pid, lane.tid, at_ns / 1000,
			at_ns % 1000, id, is_end ? "{}" : details);
	}
	free(text);
	free(details);
}

void trace_instant(FILE *out, const char *category, const char *name, uint64_t timestamp_ns)
{
	char *text = dumped(json_text(name));

	fprintf(out,
		",\n{\"ph\":\"i\",\"s\":\"g\",\"cat\":\"%s\",\"name\":%s,\"pid\":0,\"ts\":"
		MICROS "}",
		category, text, timestamp_ns / 1000, timestamp_ns % 1000);
	free(text);
}

char *trace_counter(const char *name, const char *units)
{
	char *title = dumped(json_text(name)), *key = dumped(json_text(units));
	char *counter = format("\"name\":%s,\"args\":{%s", title, key);

	free(title);
	free(key);
	return counter;
}

void trace_value(FILE *out, uint32_t pid, const char *counter, uint64_t start_ns, double value)
{
	fprintf(out, ",\n{\"ph\":\"C\",\"pid\":%u,\"ts\":" MICROS ",%s:%.10g}}", pid,
		start_ns / 1000, start_ns % 1000, counter, value);
}
