// SPDX-License-Identifier: MIT
/*
 * bench-synthetic SAMPLES: writes a capture to standard output. Four CPUs count
 * four events every 100 us, and each switches among 64 threads every 10 samples.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "codec/chunk.h"
#include "codec/packet.h"

#define NR_RINGS	4
#define NR_THREADS	64
#define PERIOD_NS	100000
#define SWITCH_EVERY	10
#define CHUNK_SAMPLES	5000

static const struct {
	const char *name;
	uint32_t code;
} events[] = {
	{ "cycles", 0x11 }, { "instructions", 0x08 }, { "l1d_cache_refill", 0x03 },
	{ "br_mis_pred", 0x10 },
};

static uint8_t payload[PMUPIPE_CHUNK_MAX_BYTES];
static struct pmupipe_writer out = { payload, sizeof(payload) };
static uint64_t file_bytes;

static void emit(const void *bytes, size_t length)
{
	if (fwrite(bytes, 1, length, stdout) != length)
		err(EXIT_FAILURE, "cannot write");
	file_bytes += length;
}

static void emit_chunk(uint32_t type, uint32_t source, uint64_t position)
{
	struct pmupipe_chunk_header header = {
		.type = type, .source = source, .length = out.used, .position = position,
	};

	pmupipe_chunk_seal(&header, payload);
	emit(&header, sizeof(header));
	emit(payload, out.used);
	out.used = 0;
}

static void describe(void)
{
	struct pmupipe_file_header header = { .version = PMUPIPE_FILE_VERSION };

	memcpy(header.magic, PMUPIPE_FILE_MAGIC, sizeof(header.magic));
	emit(&header, sizeof(header));
	for (uint32_t id = 0; id < ARRAY_SIZE(events); id++) {
		pmupipe_put_u32(&out, id * NR_RINGS);
		pmupipe_put_u32(&out, NR_RINGS);
		pmupipe_put_u64(&out, events[id].code);
		pmupipe_put_text(&out, events[id].name);
		emit_chunk(PMUPIPE_CHUNK_EVENT, id, 0);
	}
}

static size_t begin(uint32_t type, uint64_t time_ns)
{
	size_t body = pmupipe_begin_packet(&out, type);

	pmupipe_put_u64(&out, time_ns);
	return body;
}

static void put_state(unsigned int cpu, uint64_t time_ns)
{
	size_t body = begin(PMUPIPE_PKT_STATE, time_ns);

	pmupipe_put_u64(&out, PERIOD_NS);
	pmupipe_put_u32(&out, 1);
	pmupipe_put_u32(&out, PMUPIPE_STATE_START);
	for (uint32_t id = 0; id < ARRAY_SIZE(events); id++)
		pmupipe_put_u16(&out, id * NR_RINGS + cpu);
	pmupipe_end_packet(&out, body);
}

static void put_counts(size_t body, unsigned int cpu, uint32_t cycles)
{
	for (uint32_t id = 0; id < ARRAY_SIZE(events); id++) {
		pmupipe_put_u16(&out, id * NR_RINGS + cpu);
		pmupipe_put_u32(&out, cycles >> 2 * id);
	}
	pmupipe_end_packet(&out, body);
}

static void put_tick(unsigned int cpu, uint64_t tick)
{
	uint32_t tid = 1 + cpu + NR_RINGS * (lrand48() % (NR_THREADS / NR_RINGS));
	uint64_t time_ns = (tick + 2) * PERIOD_NS;

	if (tick % SWITCH_EVERY == 0) {
		size_t body = begin(PMUPIPE_PKT_SWITCH, time_ns - PERIOD_NS / 2);

		pmupipe_put_u32(&out, 1);
		pmupipe_put_u32(&out, tid);
		pmupipe_put_u32(&out, 0);
		pmupipe_put_u16(&out, PMUPIPE_DEPARTURE_PREEMPTED);
		put_counts(body, cpu, PERIOD_NS);
	}
	put_counts(begin(PMUPIPE_PKT_SAMPLE, time_ns), cpu, 2 * PERIOD_NS + lrand48() % PERIOD_NS);
}

int main(int argc, char **argv)
{
	uint64_t nr_ticks = strtoull(argv[argc - 1], NULL, 10) / NR_RINGS, positions[NR_RINGS] = {};

	describe();
	for (uint64_t first = 0; first < nr_ticks; first += CHUNK_SAMPLES) {
		for (unsigned int cpu = 0; cpu < NR_RINGS; cpu++) {
			if (!first)
				put_state(cpu, PERIOD_NS);
			for (uint64_t tick = first; tick < first + CHUNK_SAMPLES && tick < nr_ticks;
			     tick++)
				put_tick(cpu, tick);
			positions[cpu] += out.used;
			emit_chunk(PMUPIPE_CHUNK_RING, cpu, positions[cpu] - out.used);
		}
	}
	emit_chunk(PMUPIPE_CHUNK_END, 0, file_bytes);
	return 0;
}
