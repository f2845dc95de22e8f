/* SPDX-License-Identifier: MIT */
/*
 * Lays a ring's packets out for a compressor, which then finds like bytes side by side.
 * Documentation/capture-format.md has the layout.
 */
#ifndef PMUPIPE_CODEC_COLUMNS_H
#define PMUPIPE_CODEC_COLUMNS_H

#include "chunk.h"

#define PMUPIPE_COLUMNS_MAX_BYTES	(PMUPIPE_CHUNK_MAX_BYTES + PMUPIPE_CHUNK_MAX_BYTES / 8)

/* Those of the most frequent kind of packet. Each has so many bytes. */
struct pmupipe_main_columns {
	size_t start;
	size_t end;
	size_t bytes;
};

/*
 * Both return how many bytes they wrote to @to, which has room for PMUPIPE_COLUMNS_MAX_BYTES,
 * or 0 if @from is not what they take: up to a chunk of whole packets that begin with
 * a timestamp, or its columns.
 */
size_t pmupipe_to_columns(uint8_t *to, const uint8_t *from, size_t bytes,
			  struct pmupipe_main_columns *longest);
size_t pmupipe_from_columns(uint8_t *to, const uint8_t *from, size_t bytes);

#endif
