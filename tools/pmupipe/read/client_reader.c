// SPDX-License-Identifier: MIT
#include "client_reader.h"
#include "util/tree.h"

#define MAX_PENDING_BYTES	(PMUPIPE_PKT_HEADER_BYTES + PMUPIPE_PKT_MAX_BYTES)

struct position {
	uint64_t client;
	uint64_t next;
	uint64_t reached;	/* as far as anything in the file says that the stream went */
	uint64_t read_bytes;
};

void client_reader_reset(struct client_reader *reader)
{
	tdestroy(reader->positions, free);
	free(reader->pending.data);
	*reader = (struct client_reader) {};
}

static void add(struct client_reader *reader, const struct description *description,
		uint32_t client, const void *bytes, size_t length)
{
	buffer_consume(&reader->pending, reader->taken);
	buffer_add(&reader->pending, bytes, length);
	reader->taken = 0;
	reader->client = client;
	reader->big_endian = description_peer(description, client).flags & PMUPIPE_PEER_BIG_ENDIAN;
}

void client_reader_add_chunk(struct client_reader *reader, struct chunk_reader *chunks,
			     const struct description *description)
{
	const struct pmupipe_chunk_header *header = &chunks->header;
	struct position *position = tree_get(&reader->positions, header->source, sizeof(*position));
	bool adjacent = header->position == position->next;

	position->reached = MAX(position->reached, header->position + header->length);
	if (header->type == PMUPIPE_CHUNK_CLIENT) {
		chunks->damaged |= !adjacent || client_reader_unread(reader);
		reader->after_hole = !adjacent;
		reader->taken = reader->pending.used;
	} else if (!adjacent || header->source != reader->client || !reader->pending.data ||
		   client_reader_unread(reader) > MAX_PENDING_BYTES) {
		/* Nothing says where a packet starts in it. */
		chunks->damaged = true;
		return;
	}
	position->next = header->position + header->length;
	position->read_bytes += header->length;
	add(reader, description, header->source, chunks->payload, header->length);
}

void client_reader_add_peer(struct client_reader *reader, struct chunk_reader *chunks)
{
	const struct pmupipe_chunk_header *header = &chunks->header;
	struct position *position = tree_get(&reader->positions, header->source, sizeof(*position));

	position->reached = MAX(position->reached, header->position);
	chunks->damaged |= header->position > position->next;
}

uint64_t client_reader_missing_bytes(const struct client_reader *reader, uint32_t client)
{
	const struct position *position = tree_find(reader->positions, client);

	return position ? position->reached - MIN(position->reached, position->read_bytes) : 0;
}

bool client_reader_add_plain(struct client_reader *reader, struct chunk_reader *file,
			     const struct description *description)
{
	size_t length = MIN(file->size - file->offset, PMUPIPE_CHUNK_MAX_BYTES);

	if (!length || client_reader_unread(reader) > MAX_PENDING_BYTES ||
	    !chunk_read_at(file, file->payload, length, file->offset))
		return false;
	file->offset += length;
	add(reader, description, 0, file->payload, length);
	return true;
}

bool client_reader_next(struct client_reader *reader, struct pmupipe_packet *packet)
{
	struct pmupipe_reader stream = {
		reader->pending.data, reader->pending.used, reader->taken, reader->big_endian,
	};

	/* In file-only mode, Arm NN writes an empty packet of type 0 for each idle second. */
	do {
		if (!pmupipe_left(&stream) || !pmupipe_get_packet(&stream, packet))
			return false;
		reader->taken = stream.at;
	} while (!packet->type && !packet->body.size);
	return true;
}
