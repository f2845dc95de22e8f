/* SPDX-License-Identifier: MIT */
/* Finds the whole chunks of a capture file, past any damage. */
#ifndef READ_CHUNK_READER_H
#define READ_CHUNK_READER_H

#include "codec/chunk.h"

struct chunk_reader {
	int fd;
	uint64_t size;
	uint64_t offset;	/* of the next chunk */
	uint64_t payload_offset;
	struct pmupipe_chunk_header header;
	uint8_t *payload;	/* room for the largest */
	bool damaged;
};

/* Moves to the next chunk whose header is sound and whose payload is all there. */
bool chunk_next(struct chunk_reader *reader);
/* Reads the payload of that chunk. False if it is damaged. */
bool chunk_load(struct chunk_reader *reader, struct pmupipe_reader *payload);
/* False, and the file counts as damaged, unless all of it could be read. */
bool chunk_read_at(struct chunk_reader *reader, void *to, size_t length, uint64_t offset);

#endif
