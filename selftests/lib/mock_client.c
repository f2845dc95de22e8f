// SPDX-License-Identifier: GPL-2.0-only
/*
 * mock_client [WORD...]: a pipe client that shares no code with the library.
 * It sends a counter, "Frames", that adds up to 42, and two inferences of one
 * layer, 1000 and 3000 ns long. The words change that:
 *
 *   file           write to standard output instead of the server
 *   big            big-endian, with 8-byte thread ids and other GUIDs for labels
 *   monotonic, realtime, boot+1h   its clock
 *   overlap        the second inference begins within the first, and ends after it
 *   2019           the protocol's old metadata
 *   foreign, silent, malformed, huge, half   misbehave
 *   stay           then print "sent", and "closed" if the server closes before stdin does
 */
#include <err.h>
#include <poll.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "base/socket_address.h"

enum { NAME = 101, TYPE, CHILD, OF, LAYER, WORKLOAD, INFERENCE, EXECUTION, SOL, EOL, CONV };
enum { START = 201, END, THE_WORKLOAD = 1, THE_LAYER = 0 };

static char **words;
static uint8_t bytes[8192];
static size_t used, body;
static int fd = STDOUT_FILENO;

static bool told(const char *word)
{
	for (char **at = words; *at; at++)
		if (!strcmp(*at, word))
			return true;
	return false;
}

static void put(uint64_t value, size_t size)
{
	for (size_t i = 0; i < size; i++)
		bytes[used++] = value >> 8 * (told("big") ? size - 1 - i : i);
}

#define put_words(...) do {						\
	const uint32_t values[] = { __VA_ARGS__ };			\
									\
	for (size_t at = 0; at < sizeof(values); at += sizeof(*values))	\
		put(values[at / sizeof(*values)], sizeof(*values));	\
} while (0)

static void put_bytes(const void *data, size_t length)
{
	memcpy(bytes + used, data, length);
	used += length;
}

static void put_string(const char *text)
{
	size_t count = strlen(text) + 1;

	put(count, 4);
	put_bytes(text, count);
	put(0, -count % 4);
}

static void begin(uint32_t type)
{
	used = 0;
	put_words(type, 0);
	body = used;
}

static void send_bytes(const void *data, size_t length)
{
	if (write(fd, data, length) != (ssize_t)length)
		err(1, "write");
}

static void end(void)
{
	size_t length = used;

	used = body - 4;
	put(length - body, 4);
	send_bytes(bytes, length);
}

static uint64_t now_ns(void)
{
	clockid_t clock = told("monotonic") ? CLOCK_MONOTONIC :
			  told("realtime") ? CLOCK_REALTIME : CLOCK_MONOTONIC_RAW;
	struct timespec now;

	clock_gettime(clock, &now);
	return (now.tv_sec + (told("boot+1h") ? 3600 : 0)) * 1000000000ULL + now.tv_nsec;
}

static void send_metadata(void)
{
	begin(0);
	put_words(0x45495434, 1 << 22, 4096, getpid(), 40, told("2019") ? 0 : 44, 45, 45, 52, 0);
	put_bytes("Mock\0mock\x1b[\0", 12);
	put_words(1 << 16, 0x00040000, 1 << 22);
	end();
}

static void send_counter(void)
{
	begin(0x00020000);
	put_words(0, 24, 0, 24, 1 << 16, 24, 4, 1 << 16, 12, 16, 16);
	put_string("Video");
	put_words(7 << 16 | 7, 0, 0);
	put(0x3ff0000000000000, 8);
	put_words(32, 44, 0);
	put_string("Frames");
	put_string("Drawn");
	end();

	for (int value = 20; value <= 22; value += 2) {
		begin(0x0c000000);
		put(now_ns(), 8);
		put(7, 2);
		put(value, 4);
		end();
	}
}

static void put_guid(uint32_t message, uint64_t guid)
{
	put(message, 4);
	put(guid, 8);
}

static void relate(uint32_t type, uint64_t head, uint64_t tail, uint64_t attribute)
{
	put(3, 4);
	put_guid(type, 999);
	put(head, 8);
	put(tail, 8);
	put(attribute, 8);
}

static void declare(uint64_t guid, uint64_t type)
{
	put_guid(1, guid);
	relate(3, guid, type, TYPE);
}

static void mark(uint64_t entity, uint64_t class, uint64_t timestamp_ns)
{
	put_guid(4, timestamp_ns);
	put(5, told("big") ? 8 : 4);
	put(500, 8);
	relate(1, entity, 500, class);
}

static void send_timeline(void)
{
	static const char *const labels[] = {
		"name", "type", "child", "execution_of", "layer", "workload", "inference",
		"workload_execution", "start_of_life", "end_of_life", "=conv\x1b[2J", NULL,
	};
	uint64_t start_ns = now_ns() - 10000;

	begin(0x04000000);
	put_bytes(told("big") ? "\4\10\10" : "\4\10\4", 3);
	put(0, 4);
	end();

	begin(0x04010000);
	for (int i = 0; labels[i]; i++) {
		put_guid(0, NAME + i);
		put_string(labels[i]);
	}
	for (int i = 0; i < 2; i++) {
		put_guid(2, START + i);
		put(SOL + i, 8);
	}
	declare(THE_LAYER, LAYER);
	relate(3, THE_LAYER, CONV, NAME);
	declare(THE_WORKLOAD, WORKLOAD);
	relate(0, THE_LAYER, THE_WORKLOAD, CHILD);
	for (uint64_t length_ns = 1000; length_ns <= 3000; length_ns += 2000) {
		uint64_t inference = told("overlap") ? length_ns : 10, execution = inference + 1;

		declare(inference, INFERENCE);
		mark(inference, START, start_ns);
		declare(execution, EXECUTION);
		relate(0, inference, execution, CHILD);
		relate(0, THE_WORKLOAD, execution, OF);
		mark(execution, START, start_ns + 100);
		mark(execution, END, start_ns + 100 + length_ns);
		mark(inference, END, start_ns + 200 + length_ns);
		start_ns += told("overlap") ? 500 : 5000;
	}
	end();
}

static void connect_to_server(void)
{
	struct sockaddr_un address;

	pmupipe_socket_address(&address, getenv(PMUPIPE_SOCKET_VARIABLE) ?: PMUPIPE_GATORD_SOCKET);
	fd = socket(AF_UNIX, SOCK_STREAM, 0);
	if (fd < 0 || connect(fd, (struct sockaddr *)&address, sizeof(address)))
		err(1, "connect");
}

static void stay(void)
{
	struct pollfd fds[] = { { fd, POLLIN }, { STDIN_FILENO, POLLIN } };

	puts("sent");
	fflush(stdout);
	while (poll(fds, 2, -1) > 0 && !fds[1].revents) {
		if (read(fd, bytes, sizeof(bytes)) <= 0) {
			puts("closed");
			return;
		}
	}
}

static void speak(void)
{
	send_metadata();
	send_counter();
	if (told("malformed") || told("huge") || told("half")) {
		used = 0;
		put_words(0x04010000, told("huge") ? 1 << 30 : told("half") ? 8 : 4, 77);
		send_bytes(bytes, used);
	}
	if (!told("half"))
		send_timeline();
}

int main(int argc, char **argv)
{
	static const char request[] = "GET / HTTP/1.0\r\n\r\n";

	words = argv + 1;
	if (!told("file"))
		connect_to_server();
	if (told("foreign"))
		send_bytes(request, strlen(request));
	else if (!told("silent"))
		speak();
	if (told("stay"))
		stay();
	return 0;
}
