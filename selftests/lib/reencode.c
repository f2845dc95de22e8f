// SPDX-License-Identifier: GPL-2.0-only
/*
 * reencode FILE: decodes each packet of a client's stream, encodes it again from
 * what was decoded, and fails unless the bytes are the same. Prints what it compared.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "codec/directory.h"
#include "codec/metadata.h"
#include "codec/timeline.h"

static uint8_t file[16 << 20], encoded[1 << 20];

static const char *encode_messages(struct pmupipe_writer *writer, struct pmupipe_reader body)
{
	size_t start = pmupipe_begin_packet(writer, PMUPIPE_PKT_TIMELINE);
	struct pmupipe_message message;

	while (pmupipe_get_message(&body, PMUPIPE_THREAD_ID_BYTES, &message)) {
		if (message.kind == PMUPIPE_MSG_LABEL)
			message.guid = pmupipe_hash_guid(message.text);
		pmupipe_put_message(writer, &message);
	}
	pmupipe_end_packet(writer, start);
	return "messages";
}

/* NULL for a packet that is not compared. */
static const char *encode(struct pmupipe_writer *writer, struct pmupipe_packet packet,
			  uint32_t previous_type)
{
	struct pmupipe_directory directory;
	struct pmupipe_metadata metadata;

	switch (packet.type) {
	case PMUPIPE_PKT_METADATA:
		if (!pmupipe_get_metadata(&packet.body, &metadata))
			pmupipe_put_metadata(writer, &metadata);
		return "metadata";
	case PMUPIPE_PKT_DIRECTORY:
		if (!pmupipe_get_directory(&packet.body, &directory)) {
			pmupipe_put_directory(writer, &directory);
			pmupipe_free_decoded_directory(&directory);
		}
		return "counter directory";
	case PMUPIPE_PKT_TIMELINE_DIRECTORY:
		pmupipe_put_timeline_directory(writer);
		return "timeline directory";
	case PMUPIPE_PKT_TIMELINE:
		if (previous_type != PMUPIPE_PKT_TIMELINE_DIRECTORY)
			return encode_messages(writer, packet.body);
		pmupipe_put_known_labels(writer);
		return "well-known labels";
	default:
		return NULL;
	}
}

int main(int argc, char **argv)
{
	FILE *in = argc == 2 ? fopen(argv[1], "r") : NULL;
	struct pmupipe_reader stream = { file };
	struct pmupipe_packet packet;
	uint32_t previous_type = 0;

	if (!in)
		errx(2, "usage: reencode FILE");
	stream.size = fread(file, 1, sizeof(file), in);
	fclose(in);

	for (size_t at = 0; pmupipe_get_packet(&stream, &packet); at = stream.at) {
		struct pmupipe_writer writer = { encoded, sizeof(encoded) };
		const char *what = encode(&writer, packet, previous_type);

		if (!what)
			continue;
		if (writer.used != stream.at - at || memcmp(encoded, file + at, writer.used) != 0)
			errx(1, "the %s at byte %zu came out otherwise", what, at);
		puts(what);
		previous_type = packet.type;
	}
	return pmupipe_left(&stream) != 0;
}
