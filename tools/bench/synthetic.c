// SPDX-License-Identifier: MIT
/*
 * bench-synthetic [-c CPUS] [-s SPANS] [-n NAMES] [-g] [-m] [-z] SAMPLES: writes a capture to
 * standard output. Each CPU counts four noisy events every 100 us, and switches among 16 threads of
 * one process every 10 samples. With -m the events are multiplexed; -g and -z are as for "record".
 */
#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "codec/names.h"
#include "codec/spans.h"
#include "device/cpus.h"
#include "record/compressor.h"

#define THREADS_PER_CPU	16
#define PERIOD_NS	100000
#define JITTER_NS	2000
#define SWITCH_EVERY	10
#define ROTATE_EVERY	40
#define CHUNK_TICKS	5000
#define CHUNK_SPANS	1000
#define NR_EVENTS	ARRAY_SIZE(events)
#define PID		1
/* A stack has one of these on each level. The functions lie one after another. */
#define STACK_DEPTH	12
#define NR_CALLEES	2
#define FUNCTION_BYTES	64

/* A sample counts from four to six fifths of the mean. */
static const struct {
	const char *name;
	uint32_t code;
	uint32_t mean;
} events[] = {
	{ "cycles", 0x11, 250000 }, { "instructions", 0x08, 400000 },
	{ "l1d_cache_refill", 0x03, 4000 }, { "br_mis_pred", 0x10, 1000 },
};

static uint8_t payload[PMUPIPE_CHUNK_MAX_BYTES];
static struct pmupipe_writer out = { payload, sizeof(payload) };
static struct pmupipe_compressor *compressor;
static uint64_t file_bytes, nr_cpus = 4, nr_spans, nr_names = 4, nr_ticks;
static bool multiplexes, has_stacks;

static void emit(const void *bytes, size_t length)
{
	if (fwrite(bytes, 1, length, stdout) != length)
		err(EXIT_FAILURE, "cannot write");
	file_bytes += length;
}

static void emit_chunk(uint32_t type, uint32_t source, uint64_t *position)
{
	struct pmupipe_chunk_header header = {
		.type = type, .source = source, .length = out.used,
		.position = position ? *position : 0,
	};
	struct iovec chunks;

	if (position)
		*position += out.used;
	if (compressor) {
		compressor->add(compressor, header, payload);
		chunks = compressor->take(compressor);
		emit(chunks.iov_base, chunks.iov_len);
	} else {
		pmupipe_chunk_seal(&header, payload);
		emit(&header, sizeof(header));
		emit(payload, out.used);
	}
	out.used = 0;
}

static void describe_functions(void)
{
	for (uint32_t id = 1; id <= STACK_DEPTH * NR_CALLEES; id++) {
		const struct pmupipe_range range = {
			PID, id, 0, (uint64_t)id * FUNCTION_BYTES, FUNCTION_BYTES,
		};
		size_t body = pmupipe_begin_packet(&out, PMUPIPE_PKT_FUNCTION);
		char name[32];

		snprintf(name, sizeof(name), "function_%u", id);
		pmupipe_put_u64(&out, id);
		pmupipe_put_text(&out, "/usr/bin/program");
		pmupipe_put_text(&out, name);
		pmupipe_end_packet(&out, body);
		body = pmupipe_begin_packet(&out, PMUPIPE_PKT_RANGE);
		pmupipe_put(&out, &range, sizeof(range));
		pmupipe_end_packet(&out, body);
	}
	emit_chunk(PMUPIPE_CHUNK_NAMES, 0, NULL);
}

static void describe(void)
{
	const struct pmupipe_file_header header = {
		PMUPIPE_FILE_MAGIC,
		compressor ? PMUPIPE_FILE_VERSION_LATEST : PMUPIPE_FILE_VERSION,
	};

	emit(&header, sizeof(header));
	for (uint32_t id = 0; id < NR_EVENTS; id++) {
		pmupipe_put_u32(&out, id * nr_cpus);
		pmupipe_put_u32(&out, nr_cpus);
		pmupipe_put_u64(&out, events[id].code);
		pmupipe_put_text(&out, events[id].name);
		emit_chunk(PMUPIPE_CHUNK_EVENT, id, NULL);
	}
	if (has_stacks)
		describe_functions();
	if (!nr_spans)
		return;
	pmupipe_put(&out, &(struct pmupipe_chunk_peer) { PID }, sizeof(struct pmupipe_chunk_peer));
	emit_chunk(PMUPIPE_CHUNK_PEER, 0, NULL);
}

static size_t begin(uint32_t type, uint64_t time_ns)
{
	size_t body = pmupipe_begin_packet(&out, type);

	pmupipe_put_u64(&out, time_ns);
	return body;
}

/* Two sets of two events each. */
static bool waits(uint32_t id, uint64_t tick)
{
	return multiplexes && id / 2 != tick / ROTATE_EVERY % 2;
}

static void put_state(unsigned int cpu, uint64_t time_ns, uint64_t tick)
{
	size_t body = begin(PMUPIPE_PKT_STATE, time_ns);
	uint32_t id;

	pmupipe_put_u64(&out, PERIOD_NS);
	pmupipe_put_u32(&out, 1);
	pmupipe_put_u32(&out, tick ? PMUPIPE_STATE_TURN : PMUPIPE_STATE_START);
	for (id = 0; id < NR_EVENTS; id++)
		if (!waits(id, tick))
			pmupipe_put_u16(&out, id * nr_cpus + cpu);
	pmupipe_end_packet(&out, body);
	if (!multiplexes)
		return;
	body = begin(PMUPIPE_PKT_WAITING, time_ns);
	for (id = 0; id < NR_EVENTS; id++)
		if (waits(id, tick))
			pmupipe_put_u16(&out, id * nr_cpus + cpu);
	pmupipe_end_packet(&out, body);
}

static uint32_t noisy(uint32_t mean)
{
	return mean / 5 * 4 + lrand48() % (mean / 5 * 2);
}

static void put_counts(size_t body, unsigned int cpu, uint64_t tick, uint32_t part)
{
	for (uint32_t id = 0; id < NR_EVENTS; id++) {
		if (waits(id, tick) && tick % ROTATE_EVERY)
			continue;
		pmupipe_put_u16(&out, id * nr_cpus + cpu);
		pmupipe_put_u32(&out, noisy(events[id].mean) / part);
	}
	pmupipe_end_packet(&out, body);
}

/* The program counter, and the distances to the others as zigzags of words, in a byte each. */
static void put_stack(void)
{
	uint64_t address = FUNCTION_BYTES + FUNCTION_BYTES / 2;
	uint8_t distances[STACK_DEPTH + 1] = {};

	pmupipe_put_u64(&out, address);
	for (uint64_t level = 1; level < STACK_DEPTH; level++) {
		uint64_t caller =
			(1 + level * NR_CALLEES + lrand48() % NR_CALLEES) * FUNCTION_BYTES +
			FUNCTION_BYTES / 2;

		distances[1 + level] = (caller - address) / 2;
		address = caller;
	}
	pmupipe_put_u16(&out, sizeof(distances));
	pmupipe_put(&out, distances, sizeof(distances));
}

static void put_tick(unsigned int cpu, uint64_t tick)
{
	uint64_t since_ns = (tick + 1) * PERIOD_NS;
	size_t body;

	if (!tick || (multiplexes && tick % ROTATE_EVERY == 0))
		put_state(cpu, since_ns + !!tick * PERIOD_NS / 4, tick);
	if (tick % SWITCH_EVERY == 0) {
		body = begin(PMUPIPE_PKT_SWITCH, since_ns + PERIOD_NS / 2);
		pmupipe_put_u32(&out, PID);
		pmupipe_put_u32(&out, 1 + cpu + nr_cpus * (lrand48() % THREADS_PER_CPU));
		pmupipe_put_u32(&out, 0);
		pmupipe_put_u16(&out, PMUPIPE_DEPARTURE_PREEMPTED);
		put_counts(body, cpu, tick, 2);
	}
	body = begin(has_stacks ? PMUPIPE_PKT_STACK : PMUPIPE_PKT_SAMPLE,
		     since_ns + PERIOD_NS + lrand48() % JITTER_NS);
	if (has_stacks)
		put_stack();
	put_counts(body, cpu, tick, 1);
}

/* One thread has them all, evenly spread, and each lasts for half of its turn. */
static void put_span(uint64_t nth)
{
	double step_ns = (double)(nr_ticks - 1) * PERIOD_NS / (double)nr_spans;
	uint64_t start_ns = 2 * PERIOD_NS + (uint64_t)((double)nth * step_ns);
	uint32_t path = 1 + nth % nr_names;
	char name[32];
	size_t body;

	if (!nth)
		pmupipe_put_span_thread(&out, &(struct pmupipe_span_thread) {
			1, PMUPIPE_WAY_DIRECT, 0, NR_EVENTS,
			{ events[0].name, events[1].name, events[2].name, events[3].name },
		});
	if (nth < nr_names) {
		snprintf(name, sizeof(name), "the span of number %u", path);
		pmupipe_put_span_path(&out, &(struct pmupipe_span_path) { path, 0, name, "" });
	}
	body = pmupipe_begin_packet(&out, PMUPIPE_PKT_SPAN_RUN);
	pmupipe_put_u64(&out, path);
	pmupipe_put_u64(&out, start_ns);
	pmupipe_put_u64(&out, start_ns + (uint64_t)(step_ns / 2));
	pmupipe_put_u64(&out, (1 << NR_EVENTS) - 1);
	for (uint32_t id = 0; id < NR_EVENTS; id++)
		pmupipe_put_u64(&out, noisy(events[id].mean));
	pmupipe_end_packet(&out, body);
}

static void emit_spans(uint64_t end_tick)
{
	static uint64_t nth, position;

	for (uint64_t end = nr_spans * end_tick / nr_ticks; nth < end;) {
		size_t body = pmupipe_begin_packet(&out, PMUPIPE_PKT_SPANS);

		pmupipe_put(&out, (uint64_t[2]) {}, 2 * sizeof(uint64_t));
		for (int i = 0; i < CHUNK_SPANS && nth < end; i++)
			put_span(nth++);
		pmupipe_end_packet(&out, body);
		emit_chunk(PMUPIPE_CHUNK_CLIENT, 0, &position);
	}
}

static void parse(int argc, char **argv)
{
	int option;

	while ((option = getopt(argc, argv, "c:s:n:gmz")) != -1) {
		if (option == 'm')
			multiplexes = true;
		else if (option == 'g')
			has_stacks = true;
		else if (option == 'z')
			compressor = compressor_new();
		else if (option != '?')
			*(option == 'c' ? &nr_cpus : option == 's' ? &nr_spans : &nr_names) =
				strtoull(optarg, NULL, 10);
	}
	if (optind + 1 != argc || !nr_cpus || nr_cpus > PMUPIPE_MAX_CPUS || !nr_names)
		errx(2, "usage: bench-synthetic [-c CPUS] [-s SPANS] [-n NAMES] [-g] [-m] [-z] SAMPLES");
	nr_ticks = strtoull(argv[optind], NULL, 10) / nr_cpus;
}

int main(int argc, char **argv)
{
	static uint64_t positions[PMUPIPE_MAX_CPUS];

	parse(argc, argv);
	describe();
	for (uint64_t first = 0, end; first < nr_ticks; first = end) {
		end = MIN(first + CHUNK_TICKS, nr_ticks);
		for (unsigned int cpu = 0; cpu < nr_cpus; cpu++) {
			for (uint64_t tick = first; tick < end; tick++)
				put_tick(cpu, tick);
			emit_chunk(PMUPIPE_CHUNK_RING, cpu, &positions[cpu]);
		}
		emit_spans(end);
	}
	emit_chunk(PMUPIPE_CHUNK_END, 0, &(uint64_t) { file_bytes });
	compressor_free(compressor);
	return 0;
}
