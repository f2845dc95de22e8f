// SPDX-License-Identifier: GPL-2.0-only
/*
 * long_capture CPUS SAMPLES THREADS NAMES: writes a capture with so many samples of each CPU,
 * 100 us apart, and one stall: the last CPU all but stops for 200 us, 70% of the way through.
 * Threads follow each other on the CPUs, each with a span in each sample unless NAMES is 0.
 * The stall makes one span an outlier. Without spans, no finding points at it.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "codec/chunk.h"
#include "codec/spans.h"

#define START_NS	1000000000ULL
#define PERIOD_NS	100000
#define STINT_SAMPLES	100
#define STALL_SAMPLES	2
#define FIRST_TID	1000
#define PID		7

static uint8_t ring_bytes[1 << 16], span_bytes[1 << 16];
static struct pmupipe_writer ring = { .data = ring_bytes, .size = sizeof(ring_bytes) };
static struct pmupipe_writer spans = { .data = span_bytes, .size = sizeof(span_bytes) };
static uint64_t file_position, client_position, ring_positions[4096];
static unsigned long nr_cpus, nr_samples, nr_threads, nr_names;

static void emit(uint32_t type, uint32_t source, uint64_t *position, struct pmupipe_writer *payload)
{
	struct pmupipe_chunk_header header = {
		.type = type, .source = source, .length = payload->used,
		.position = position ? *position : 0,
	};

	pmupipe_chunk_seal(&header, payload->data);
	fwrite(&header, sizeof(header), 1, stdout);
	fwrite(payload->data, 1, payload->used, stdout);
	if (position)
		*position += payload->used;
	file_position += sizeof(header) + payload->used;
	payload->used = 0;
}

static void describe(void)
{
	static const struct { uint32_t code; const char *name; } events[] = {
		{ 0x11, "cycles" }, { 0x08, "instructions" },
	};
	struct pmupipe_file_header header = { PMUPIPE_FILE_MAGIC, PMUPIPE_FILE_VERSION };
	struct pmupipe_chunk_peer peer = { PID };

	file_position = fwrite(&header, 1, sizeof(header), stdout);
	for (uint32_t i = 0; i < ARRAY_SIZE(events); i++) {
		pmupipe_put_u32(&ring, i * nr_cpus);
		pmupipe_put_u32(&ring, nr_cpus);
		pmupipe_put_u64(&ring, events[i].code);
		pmupipe_put_text(&ring, events[i].name);
		emit(PMUPIPE_CHUNK_EVENT, i, NULL, &ring);
	}
	pmupipe_put(&ring, &peer, sizeof(peer));
	emit(PMUPIPE_CHUNK_PEER, 0, NULL, &ring);
}

static size_t begin(uint32_t type, uint64_t sample)
{
	size_t body = pmupipe_begin_packet(&ring, type);

	pmupipe_put_u64(&ring, START_NS + sample * PERIOD_NS);
	return body;
}

static void put_start(unsigned int cpu)
{
	size_t body = begin(PMUPIPE_PKT_STATE, 0);

	pmupipe_put_u64(&ring, PERIOD_NS);
	pmupipe_put_u32(&ring, 1);
	pmupipe_put_u32(&ring, PMUPIPE_STATE_START);
	pmupipe_put_u16(&ring, cpu);
	pmupipe_put_u16(&ring, nr_cpus + cpu);
	pmupipe_end_packet(&ring, body);
}

static void put_switch(uint64_t sample, uint32_t tid)
{
	/* The first two share the client's process, and each other one has its own. */
	struct pmupipe_pkt_task task = {
		.pid = tid < FIRST_TID + 2 ? PID : tid,
		.tid = tid, .process_birth_ns = 1, .thread_birth_ns = 1,
	};
	size_t body = begin(PMUPIPE_PKT_TASK, sample);
	size_t skip = offsetof(struct pmupipe_pkt_task, pid);

	snprintf(task.comm, sizeof(task.comm), "worker-%u", tid % 100000);
	pmupipe_put(&ring, (char *)&task + skip, sizeof(task) - skip);
	pmupipe_end_packet(&ring, body);
	body = begin(PMUPIPE_PKT_SWITCH, sample);
	pmupipe_put_u32(&ring, task.pid);
	pmupipe_put_u32(&ring, tid);
	pmupipe_put_u32(&ring, 0);
	pmupipe_put_u16(&ring, PMUPIPE_DEPARTURE_OTHER);
	pmupipe_end_packet(&ring, body);
}

static bool is_stalled(unsigned int cpu, uint64_t sample)
{
	return cpu == nr_cpus - 1 && sample - (nr_samples * 7 / 10 + 50) < STALL_SAMPLES;
}

static void put_sample(unsigned int cpu, uint64_t sample)
{
	size_t body = begin(PMUPIPE_PKT_SAMPLE, sample + 1);

	pmupipe_put_u16(&ring, cpu);
	pmupipe_put_u32(&ring, 2 * PERIOD_NS);
	pmupipe_put_u16(&ring, nr_cpus + cpu);
	pmupipe_put_u32(&ring, is_stalled(cpu, sample) ? 1000 : 280000 + random() % 40000);
	pmupipe_end_packet(&ring, body);
}

static void put_spans(uint64_t first, uint64_t end, uint32_t tid, uint64_t stint)
{
	size_t outer = pmupipe_begin_packet(&spans, PMUPIPE_PKT_SPANS);
	char name[64];

	pmupipe_put(&spans, (uint64_t[2]) {}, 2 * sizeof(uint64_t));
	pmupipe_put_span_thread(&spans, &(struct pmupipe_span_thread) { tid });
	snprintf(name, sizeof(name), "<a span with a long name, number %lu>", stint % nr_names);
	pmupipe_put_span_path(&spans, &(struct pmupipe_span_path) { 1, 0, name, "" });
	for (uint64_t sample = first; sample < end; sample++) {
		size_t body = pmupipe_begin_packet(&spans, PMUPIPE_PKT_SPAN_RUN);

		pmupipe_put_u32(&spans, 1);
		pmupipe_put_u32(&spans, 0);
		pmupipe_put_u64(&spans, START_NS + sample * PERIOD_NS);
		sample += is_stalled(stint % nr_cpus, sample) ? STALL_SAMPLES : 0;
		pmupipe_put_u64(&spans, START_NS + sample * PERIOD_NS + PERIOD_NS / 2);
		pmupipe_end_packet(&spans, body);
	}
	pmupipe_end_packet(&spans, outer);
	emit(PMUPIPE_CHUNK_CLIENT, 0, &client_position, &spans);
}

static void put_stint(unsigned int cpu, uint64_t first)
{
	uint64_t end = first + STINT_SAMPLES < nr_samples ? first + STINT_SAMPLES : nr_samples;
	uint64_t stint = first / STINT_SAMPLES * nr_cpus + cpu;
	uint32_t tid = FIRST_TID + stint % (nr_threads ?: 1);

	if (!first)
		put_start(cpu);
	if (nr_threads)
		put_switch(first, tid);
	for (uint64_t sample = first; sample < end; sample++)
		put_sample(cpu, sample);
	emit(PMUPIPE_CHUNK_RING, cpu, &ring_positions[cpu], &ring);
	if (nr_names)
		put_spans(first, end, tid, stint);
}

int main(int argc, char **argv)
{
	if (argc != 5)
		errx(2, "usage: long_capture CPUS SAMPLES THREADS NAMES");
	nr_cpus = strtoul(argv[1], NULL, 10);
	nr_samples = strtoul(argv[2], NULL, 10);
	nr_threads = strtoul(argv[3], NULL, 10);
	nr_names = strtoul(argv[4], NULL, 10);
	if (nr_cpus > ARRAY_SIZE(ring_positions))
		errx(2, "too many CPUs");

	describe();
	for (uint64_t first = 0; first < nr_samples; first += STINT_SAMPLES)
		for (unsigned int cpu = 0; cpu < nr_cpus; cpu++)
			put_stint(cpu, first);
	emit(PMUPIPE_CHUNK_END, 0, &file_position, &ring);
	return 0;
}
