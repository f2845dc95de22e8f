// SPDX-License-Identifier: MIT
#include <sys/param.h>
#include <unistd.h>

#include "chunk_reader.h"

#define HEADER_BYTES	sizeof(struct pmupipe_chunk_header)
#define SCAN_BYTES	4096

bool chunk_read_at(struct chunk_reader *reader, void *to, size_t length, uint64_t offset)
{
	bool whole = pread(reader->fd, to, length, (off_t)offset) == (ssize_t)length;

	reader->damaged |= !whole;
	return whole;
}

/* Moves on to the next place that has a chunk's magic, or near the end of the file. */
static void skip_damage(struct chunk_reader *reader)
{
	const size_t magic_bytes = sizeof(reader->header.magic);
	const uint8_t *found = NULL;
	uint8_t window[SCAN_BYTES];

	reader->damaged = true;
	reader->offset++;
	while (!found && reader->offset + HEADER_BYTES <= reader->size) {
		size_t length = MIN(sizeof(window), reader->size - reader->offset);

		if (chunk_read_at(reader, window, length, reader->offset))
			found = memmem(window, length, PMUPIPE_CHUNK_MAGIC, magic_bytes);
		reader->offset += found ? (size_t)(found - window) : length - magic_bytes + 1;
	}
}

bool chunk_next(struct chunk_reader *reader)
{
	while (reader->offset + HEADER_BYTES <= reader->size) {
		reader->payload_offset = reader->offset + HEADER_BYTES;
		if (chunk_read_at(reader, &reader->header, HEADER_BYTES, reader->offset) &&
		    pmupipe_chunk_header_valid(&reader->header) &&
		    reader->payload_offset + reader->header.length <= reader->size) {
			reader->offset = reader->payload_offset + reader->header.length;
			return true;
		}
		skip_damage(reader);
	}
	reader->damaged |= reader->offset != reader->size;
	return false;
}

bool chunk_load(struct chunk_reader *reader, struct pmupipe_reader *payload)
{
	size_t length = reader->header.length;

	if (chunk_read_at(reader, reader->payload, length, reader->payload_offset) &&
	    pmupipe_crc32c(reader->payload, length) == reader->header.payload_crc) {
		*payload = (struct pmupipe_reader) { reader->payload, length };
		return true;
	}

	/* If bytes are missing rather than wrong, the next chunk starts within this one. */
	reader->offset = reader->payload_offset - 1;
	skip_damage(reader);
	return false;
}
