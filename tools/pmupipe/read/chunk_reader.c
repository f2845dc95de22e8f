// SPDX-License-Identifier: MIT
/* Finds the whole chunks of a capture, past any damage, and loads them. */
#include <unistd.h>

#include "base/clock.h"
#include "capture.h"
#include "codec/columns.h"

#define HEADER_BYTES		sizeof(struct pmupipe_chunk_header)
#define SCAN_BYTES		4096
#define PROGRESS_EVERY_NS	(100 * NS_PER_MS)

static bool read_at(struct capture *capture, void *to, size_t length, uint64_t offset)
{
	bool whole = pread(capture->fd, to, length, (off_t)offset) == (ssize_t)length;

	capture->description->is_damaged |= !whole;
	return whole;
}

bool capture_read_at(struct capture *capture, struct buffer *to, size_t length, uint64_t offset)
{
	bool whole = read_at(capture, buffer_end(to, length), length, offset);

	to->used += whole ? length : 0;
	return whole;
}

static bool read_as_stored(int fd, const struct chunk *chunk, struct buffer *to)
{
	size_t length = chunk->header.length;

	to->used = 0;
	if (pread(fd, buffer_end(to, length), length, (off_t)chunk->offset) != (ssize_t)length)
		return false;
	to->used = length;
	return pmupipe_crc32c(to->data, length) == chunk->header.payload_crc;
}

static bool is_chunk_at(struct capture *capture, uint64_t at, struct chunk *chunk)
{
	chunk->offset = at + HEADER_BYTES;
	return chunk->offset <= capture->size &&
	       read_at(capture, &chunk->header, HEADER_BYTES, at) &&
	       pmupipe_chunk_header_valid(&chunk->header) &&
	       chunk->offset + chunk->header.length <= capture->size;
}

/* The first place from @at on that has a chunk's magic, or one near the end of the file. */
static uint64_t find_magic(struct capture *capture, uint64_t at)
{
	const size_t magic_bytes = strlen(PMUPIPE_CHUNK_MAGIC);
	const uint8_t *found = NULL;
	uint8_t window[SCAN_BYTES];

	while (!found && at + HEADER_BYTES <= capture->size) {
		size_t length = MIN(sizeof(window), capture->size - at);

		if (read_at(capture, window, length, at))
			found = memmem(window, length, PMUPIPE_CHUNK_MAGIC, magic_bytes);
		at += found ? (size_t)(found - window) : length - magic_bytes + 1;
	}
	return at;
}

bool chunk_next(struct capture *capture, struct chunk *chunk)
{
	uint64_t at = chunk->offset + chunk->header.length;
	struct chunk next;

	if (at == capture->size)
		return false;
	if (!is_chunk_at(capture, at, &next)) {
		capture->description->is_damaged = true;
		/* If bytes are missing rather than wrong, the next chunk starts within this one. */
		if (!read_as_stored(capture->fd, chunk, &capture->scratch.compressed))
			at = chunk->offset;
		while (!is_chunk_at(capture, at = find_magic(capture, at), &next))
			if (at++ + HEADER_BYTES > capture->size)
				return false;
	}
	*chunk = next;
	return true;
}

static bool decompress(struct chunk_scratch *scratch, struct buffer *to, size_t most)
{
	const struct buffer *from = &scratch->compressed;
	uint64_t bytes = ZSTD_getFrameContentSize(from->data, from->used);

	scratch->zstd = scratch->zstd ?: checked(ZSTD_createDCtx());
	to->used = 0;
	if (bytes > most || ZSTD_decompressDCtx(scratch->zstd, buffer_end(to, bytes), bytes,
						from->data, from->used) != bytes)
		return false;
	to->used = bytes;
	return true;
}

static bool expand(struct chunk_scratch *scratch, const struct chunk *chunk, struct buffer *payload)
{
	struct buffer *columns = &scratch->columns, *packets = &scratch->compressed;

	if (!(chunk->header.type & PMUPIPE_CHUNK_COLUMNS))
		return decompress(scratch, payload, PMUPIPE_CHUNK_MAX_BYTES);
	if (!decompress(scratch, columns, PMUPIPE_COLUMNS_MAX_BYTES))
		return false;
	/* By way of a shared buffer, so that each CPU's own is only as large as it need be. */
	packets->used = 0;
	packets->used = pmupipe_from_columns(buffer_end(packets, PMUPIPE_COLUMNS_MAX_BYTES),
					     columns->data, columns->used);
	payload->used = 0;
	buffer_add(payload, packets->data, packets->used);
	return payload->used;
}

bool chunk_read(int fd, struct chunk_scratch *scratch, const struct chunk *chunk,
		struct buffer *payload)
{
	if (chunk->header.type == chunk_type(chunk))
		return read_as_stored(fd, chunk, payload);
	return read_as_stored(fd, chunk, &scratch->compressed) && expand(scratch, chunk, payload);
}

void chunk_scratch_free(struct chunk_scratch *scratch)
{
	ZSTD_freeDCtx(scratch->zstd);
	free(scratch->compressed.data);
	free(scratch->columns.data);
}

static void show_progress(struct capture *capture, uint64_t offset)
{
	uint64_t now_ns = pmupipe_clock_ns(CLOCK_MONOTONIC);

	if (now_ns < capture->progress_due_ns)
		return;
	fprintf(stderr, "\rreading %3.0f%%", 100.0 * (double)offset / (double)capture->size);
	capture->progress_due_ns = now_ns + PROGRESS_EVERY_NS;
	capture->shows_progress = true;
}

void capture_clear_progress(struct capture *capture)
{
	if (capture->shows_progress)
		fprintf(stderr, "\r%*s\r", (int)strlen("reading 100%"), "");
	capture->shows_progress = false;
}

bool chunk_account(struct capture *capture, const struct chunk *chunk, bool is_sound)
{
	if (capture->progress_due_ns)
		show_progress(capture, chunk->offset);
	capture->description->is_damaged |= !is_sound;
	return is_sound;
}

bool chunk_load(struct capture *capture, const struct chunk *chunk, struct buffer *payload)
{
	return chunk_account(capture, chunk,
			     chunk_read(capture->fd, &capture->scratch, chunk, payload));
}
