// SPDX-License-Identifier: GPL-2.0-only
/*
 * Turns a script on stdin into a capture with known answers on stdout. It lays
 * the bytes out by the manual, and shares no code with the product.
 *
 *	header VERSION			note NUMBER KEY VALUE
 *	cores NUMBER NAME CPUS		event ID NR_CPUS CODE NAME
 *	state TIME PERIOD REASON UID...	gap TIME TICKS CAUSE
 *	sample TIME UID DELTA...	wide TIME UID DELTA...
 *	switch TIME PID TID MIGRATIONS UID COUNT...		switch_gap TIME RECORDS
 *	task TIME PID TID PARENT PROCESS_BIRTH THREAD_BIRTH PARENT_BIRTH NAME
 *	waiting TIME UID...		departure WHY	of the next switch
 *	midr MIDR			of the cores that follow
 *	packet TYPE WORD...		chunk TYPE WORD...
 *	ring CPU			the packets since the last, as a chunk
 *	skip CPU			the same, but the chunk goes missing
 *	ramp CHUNKS			of 1000 samples each, in which uid 0 counts 1
 *	end
 *
 * And for a client's spans:
 *
 *	peer CLIENT PID FLAGS		thread TID EVENT...
 *	path ID PARENT NAME		run PATH FLAGS START END WORD...
 *	node ID PARENT NAME KIND TYPE
 *	open PATH FLAGS START SEEN LEFT_PATH
 *	overhead EVENT INSIDE AROUND... PER_NAME_BYTE
 *	spans CLIENT RING CAUSES DROPS	the packets since the last, as a chunk
 *	lose CLIENT			the same, but the chunk goes missing
 */
#include <err.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint8_t pending[1 << 20];
static size_t nr_pending;
static uint64_t file_offset, ring_positions[4096], departure, midr = 0x410fd0c0;
static uint64_t client_positions[16];

static uint32_t crc32c(const void *data, size_t length)
{
	uint32_t crc = ~0U;

	for (size_t i = 0; i < length; i++) {
		crc ^= ((const uint8_t *)data)[i];
		for (int bit = 0; bit < 8; bit++)
			crc = crc >> 1 ^ (crc & 1 ? 0x82f63b78 : 0);
	}
	return ~crc;
}

static char *word(void)
{
	return strtok(NULL, "\n ");
}

static uint64_t number(void)
{
	return strtoull(word() ?: "", NULL, 0);
}

static void put(uint64_t value, size_t bytes)
{
	memcpy(pending + nr_pending, &value, bytes);
	nr_pending += bytes;
}

static void put_text(const char *text)
{
	do
		put(*text, 1);
	while (*text++);
}

/* The rest of the line, as numbers of two alternating sizes. */
static void put_rest(size_t even_bytes, size_t odd_bytes)
{
	const char *text;

	for (int i = 0; (text = word()); i++)
		put(strtoull(text, NULL, 0), i % 2 ? odd_bytes : even_bytes);
}

static void emit(const void *data, size_t length)
{
	file_offset += fwrite(data, 1, length, stdout);
}

static void emit_chunk(uint32_t type, uint32_t source, uint64_t position)
{
	uint32_t header[8] = {
		0x6b635050, type, source, nr_pending, position, position >> 32,
		crc32c(pending, nr_pending),
	};

	header[7] = crc32c(header, 28);
	emit(header, sizeof(header));
	emit(pending, nr_pending);
	nr_pending = 0;
}

static void emit_ramp(uint64_t chunks)
{
	for (uint64_t time = 1; time <= chunks * 1000; time++) {
		put(14ULL << 32 | 0x0c000000, 8);
		put(time, 8);
		put(1 << 16, 6);
		if (time % 1000 == 0)
			emit_chunk(5, 0, time * 22 - nr_pending);
	}
}

static void put_task(void)
{
	char name[16] = "";
	int i;

	put(number(), 8);
	for (i = 0; i < 4; i++)
		put(i < 3 ? number() : 0, 4);
	for (i = 0; i < 3; i++)
		put(number(), 8);
	snprintf(name, sizeof(name), "%s", word() ?: "");
	for (i = 0; i < 16; i++)
		put(name[i], 1);
}

static void put_thread(void)
{
	size_t count_at;

	put(number(), 4);
	put(1, 8);
	count_at = nr_pending;
	put(0, 4);
	for (const char *event; (event = word()); pending[count_at]++)
		put_text(event);
}

/* Returns its type, or 0. */
static uint32_t put_span_packet(const char *verb)
{
	if (!strcmp(verb, "thread")) {
		put_thread();
		return 0xc0440000;
	}
	if (!strcmp(verb, "overhead")) {
		put_rest(4, 4);
		put(0, 4);
		return 0xc0490000;
	}
	if (!strcmp(verb, "node")) {
		put(number(), 4);
		put(number(), 4);
		put_text(word() ?: "");
		put_text("");
		put(number(), 1);
		put_text(word() ?: "");
		put_text("");
		return 0xc0450000;
	}
	if (strcmp(verb, "path") != 0 && strcmp(verb, "run") != 0 && strcmp(verb, "open") != 0)
		return 0;
	put(number(), 4);
	put(number(), 4);
	if (*verb == 'p') {
		put_text(strtok(NULL, "\n") ?: "");
		put_text("");
		return 0xc0450000;
	}
	put_rest(8, 8);
	return *verb == 'r' ? 0xc0460000 : 0xc0480000;
}

static void emit_spans(uint32_t client, int is_lost)
{
	uint32_t head[6] = { 0xc0430000, nr_pending + 16 };
	uint64_t *position = &client_positions[client % 16];

	for (int i = 2; i < 5; i++)
		head[i] = number();
	memmove(pending + sizeof(head), pending, nr_pending);
	memcpy(pending, head, sizeof(head));
	nr_pending += sizeof(head);
	*position += nr_pending;
	if (!is_lost)
		emit_chunk(8, client, *position - nr_pending);
	nr_pending = 0;
}

static int add_packet(const char *verb)
{
	size_t start = nr_pending;
	uint32_t header[2] = {};

	put(0, sizeof(header));
	if (!strcmp(verb, "sample") || !strcmp(verb, "wide")) {
		header[0] = *verb == 's' ? 0x0c000000 : 0xc0000000;
		put(number(), 8);
		put_rest(2, *verb == 's' ? 4 : 8);
	} else if (!strcmp(verb, "gap") || !strcmp(verb, "state")) {
		header[0] = *verb == 'g' ? 0xc0010000 : 0xc0020000;
		put(number(), 8);
		put(number(), 8);
		if (*verb == 's')
			put(1, 4);
		put(number(), 4);
		put_rest(2, 2);
	} else if (!strcmp(verb, "switch")) {
		header[0] = 0xc0030000;
		put(number(), 8);
		for (int i = 0; i < 3; i++)
			put(number(), 4);
		put(departure, 2);
		departure = 0;
		put_rest(2, 4);
	} else if (!strcmp(verb, "switch_gap")) {
		header[0] = 0xc0050000;
		put_rest(8, 8);
	} else if (!strcmp(verb, "waiting")) {
		header[0] = 0xc0070000;
		put(number(), 8);
		put_rest(2, 2);
	} else if (!strcmp(verb, "task")) {
		header[0] = 0xc0060000;
		put_task();
	} else if (!strcmp(verb, "packet")) {
		header[0] = number();
		put_rest(4, 4);
	} else {
		header[0] = put_span_packet(verb);
		if (!header[0])
			return -1;
		put(0, -(nr_pending - start) % 8);
	}
	header[1] = nr_pending - start - sizeof(header);
	memcpy(pending + start, header, sizeof(header));
	return 0;
}

static int add_chunk(const char *verb)
{
	uint64_t first = number(), nr_cpus;

	if (!strcmp(verb, "header")) {
		emit("\x89PMUPIPE", 8);
		emit(&first, 8);
	} else if (!strcmp(verb, "note") || !strcmp(verb, "cores")) {
		if (*verb == 'c')
			put(7ULL << 32 | midr, 8);
		put_text(word() ?: "");
		put_text(word() ?: "");
		emit_chunk(*verb == 'n' ? 1 : 2, first, 0);
	} else if (!strcmp(verb, "event")) {
		nr_cpus = number();
		put(nr_cpus << 32 | first * nr_cpus, 8);
		put(number(), 8);
		put_text(word() ?: "");
		emit_chunk(3, first, 0);
	} else if (!strcmp(verb, "ring") || !strcmp(verb, "skip")) {
		ring_positions[first % 4096] += nr_pending;
		if (*verb == 'r')
			emit_chunk(5, first, ring_positions[first % 4096] - nr_pending);
		nr_pending = 0;
	} else if (!strcmp(verb, "peer")) {
		put(number(), 8);
		put(number(), 8);
		put(0, 8);
		emit_chunk(7, first, client_positions[first % 16]);
	} else if (!strcmp(verb, "spans") || !strcmp(verb, "lose")) {
		emit_spans(first, *verb == 'l');
	} else if (!strcmp(verb, "departure")) {
		departure = first;
	} else if (!strcmp(verb, "midr")) {
		midr = first;
	} else if (!strcmp(verb, "ramp")) {
		emit_ramp(first);
	} else if (!strcmp(verb, "chunk")) {
		put_rest(4, 4);
		emit_chunk(first, 0, 0);
	} else if (!strcmp(verb, "end")) {
		emit_chunk(6, 0, file_offset);
	} else {
		return -1;
	}
	return 0;
}

int main(void)
{
	char line[4096];

	while (fgets(line, sizeof(line), stdin)) {
		const char *verb = strtok(line, "\n\t ");
		size_t start = nr_pending;

		if (!verb || !add_packet(verb))
			continue;
		nr_pending = start;
		if (add_chunk(verb))
			errx(EXIT_FAILURE, "unknown verb '%s'", verb);
	}
	return 0;
}
