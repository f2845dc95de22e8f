// SPDX-License-Identifier: MIT
#include <errno.h>
#include <sys/param.h>

#include "codec/metadata.h"
#include "plain_stream.h"

/* What a server sent has no magic, but opens with the ack. */
static bool find_servers_byte_order(struct pmupipe_reader *stream)
{
	for (int big_endian = 0; big_endian <= 1; big_endian++) {
		struct pmupipe_reader ahead = *stream;
		struct pmupipe_packet first;

		ahead.big_endian = big_endian;
		if (pmupipe_get_packet(&ahead, &first) && first.type == PMUPIPE_PKT_ACK &&
		    !first.body.size) {
			stream->big_endian = big_endian;
			return true;
		}
	}
	return false;
}

int plain_stream_describe(struct description *description, struct chunk_reader *file,
			  struct pmupipe_error *error)
{
	struct pmupipe_reader stream = { file->payload, MIN(file->size, PMUPIPE_CHUNK_MAX_BYTES) };
	struct pmupipe_chunk_peer peer = { .flags = PMUPIPE_PEER_TARGET };
	struct pmupipe_metadata metadata = {};
	struct pmupipe_packet first;

	if (!chunk_read_at(file, file->payload, stream.size, 0))
		return 0;
	if (pmupipe_find_byte_order(&stream)) {
		if (pmupipe_get_packet(&stream, &first) &&
		    pmupipe_get_metadata(&first.body, &metadata) == -EPROTONOSUPPORT)
			return pmupipe_fail(error, -1,
					    "it has the pipe protocol's 2019 layout: record it again with Arm NN 20.08 or later");
	} else if (!find_servers_byte_order(&stream)) {
		return 0;
	}

	peer.pid = metadata.pid;
	peer.flags |= stream.big_endian ? PMUPIPE_PEER_BIG_ENDIAN : 0;
	description_set_peer(description, 0, &peer);
	return 1;
}
