// SPDX-License-Identifier: GPL-2.0-only
/* Clients' streams, cut into chunks at random from fixed seeds, come out of a capture whole. */
#include <pmupipe.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "codec/chunk.h"
#include "codec/packet.h"
#include "kselftest_harness.h"
#include "seeded.h"
#include "stream/stream.h"

#define ROUNDS		8
#define NR_CLIENTS	3
#define NR_BATCHES	30
#define STREAM_BYTES	(8U << 20)

static uint8_t streams[NR_CLIENTS][STREAM_BYTES], exported[STREAM_BYTES];

static int add_chunk(struct pmupipe_stream *file, struct pmupipe_chunk_header header,
		     const void *payload)
{
	pmupipe_chunk_seal(&header, payload);
	return pmupipe_stream_append(file, &header, sizeof(header)) ?:
	       pmupipe_stream_append(file, payload, header.length);
}

static void add_packets(struct pmupipe_writer *stream, size_t count, size_t most_bytes)
{
	while (count--) {
		size_t body = pmupipe_begin_packet(stream, PMUPIPE_PKT_TYPE(2, random_below(1024)));

		for (size_t length = random_below(most_bytes); length--;)
			pmupipe_put(stream, &(uint8_t) { lrand48() }, 1);
		pmupipe_end_packet(stream, body);
	}
}

static int add_batch(struct pmupipe_stream *file, uint32_t client, struct pmupipe_writer *stream,
		     bool is_long)
{
	struct pmupipe_chunk_header header = {
		.type = PMUPIPE_CHUNK_CLIENT, .source = client, .position = stream->used,
	};
	int err = 0;

	add_packets(stream, is_long ? 1 : 1 + random_below(5), is_long ? 2 << 20 : 300);
	for (; !err && header.position < stream->used; header.position += header.length) {
		size_t room = 1 + random_below(is_long ? PMUPIPE_CHUNK_MAX_BYTES : 500);

		header.length = MIN(stream->used - header.position, room);
		err = add_chunk(file, header, stream->data + header.position);
		header.type = PMUPIPE_CHUNK_CLIENT_MORE;
	}
	return err;
}

/* Returns how many bytes, or -1. */
static ssize_t export_client(int capture, uint32_t client)
{
	char number[] = { (char)('0' + client), '\0' };
	char **words = (char *[]) {
		"pmupipe", "export", "-", "-f", "pipe", "--client", number, NULL,
	};
	int result = memfd_create("result", 0), status = -1;
	posix_spawn_file_actions_t actions;
	ssize_t length;
	pid_t child;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, capture, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, result, STDOUT_FILENO);
	if (!posix_spawnp(&child, *words, &actions, NULL, words, environ))
		waitpid(child, &status, 0);
	posix_spawn_file_actions_destroy(&actions);
	length = status ? -1 : pread(result, exported, sizeof(exported), 0);
	close(result);
	return length;
}

/* In seconds. Emulation on the debug kernel needs more than the usual 30. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT	300

TEST(streams_come_out_as_they_went_in)
{
	for_each_seed(ROUNDS) {
		static const struct pmupipe_chunk_peer peer;
		struct pmupipe_writer writers[NR_CLIENTS];
		int fd = memfd_create("capture", 0);
		struct pmupipe_stream *file;

		ASSERT_EQ(0, pmupipe_stream_open(&file, NULL, fd, 0));
		for (uint32_t client = 0; client < NR_CLIENTS; client++) {
			const struct pmupipe_chunk_header header = {
				.type = PMUPIPE_CHUNK_PEER,
				.source = client,
				.length = sizeof(peer),
			};

			writers[client] = (struct pmupipe_writer) { streams[client], STREAM_BYTES };
			ASSERT_EQ(0, add_chunk(file, header, &peer));
		}
		for (int batch = 0; batch < NR_BATCHES; batch++) {
			uint32_t client = random_below(NR_CLIENTS);

			ASSERT_EQ(0, add_batch(file, client, &writers[client], batch == seed));
		}
		ASSERT_EQ(0, pmupipe_stream_finish(file));
		pmupipe_stream_close(file);

		for (uint32_t client = 0; client < NR_CLIENTS; client++) {
			ASSERT_EQ(writers[client].used, export_client(fd, client));
			EXPECT_EQ(0, memcmp(streams[client], exported, writers[client].used));
		}
		close(fd);
	}
}

TEST_HARNESS_MAIN
