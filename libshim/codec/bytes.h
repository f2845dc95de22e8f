/* SPDX-License-Identifier: MIT */
/*
 * Cursors over packet bytes. Neither ever leaves its buffer, and both keep a
 * failure to the end, so that a caller checks once.
 */
#ifndef PMUPIPE_CODEC_BYTES_H
#define PMUPIPE_CODEC_BYTES_H

#include <endian.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/array.h"

#if __BYTE_ORDER != __LITTLE_ENDIAN
#error "pmupipe needs a little-endian machine"
#endif

/* @used counts on past @size, so a writer of size 0 measures. */
struct pmupipe_writer {
	uint8_t *data;
	size_t size;
	size_t used;
};

static inline void pmupipe_put_at(struct pmupipe_writer *writer, size_t at, const void *bytes,
				  size_t length)
{
	if (writer->data && at + length <= writer->size)
		memcpy(writer->data + at, bytes, length);
}

static inline void pmupipe_put(struct pmupipe_writer *writer, const void *bytes, size_t length)
{
	pmupipe_put_at(writer, writer->used, bytes, length);
	writer->used += length;
}

static inline void pmupipe_put_u16(struct pmupipe_writer *writer, uint16_t value)
{
	pmupipe_put(writer, &value, sizeof(value));
}

static inline void pmupipe_put_u32(struct pmupipe_writer *writer, uint32_t value)
{
	pmupipe_put(writer, &value, sizeof(value));
}

static inline void pmupipe_put_u64(struct pmupipe_writer *writer, uint64_t value)
{
	pmupipe_put(writer, &value, sizeof(value));
}

/* Plain text and its terminator. */
static inline void pmupipe_put_text(struct pmupipe_writer *writer, const char *text)
{
	pmupipe_put(writer, text, strlen(text) + 1);
}

/* The protocol's SwTrace string: a count, the text, and zeros to a multiple of 4. */
static inline void pmupipe_put_string(struct pmupipe_writer *writer, const char *text)
{
	size_t count = strlen(text) + 1;

	pmupipe_put_u32(writer, count);
	pmupipe_put(writer, text, count);
	pmupipe_put(writer, "\0\0", -count % 4);
}

/* Sets the word at @at to the distance from @base to what is written next. */
static inline void pmupipe_put_offset(struct pmupipe_writer *writer, size_t at, size_t base)
{
	uint32_t offset = writer->used - base;

	pmupipe_put_at(writer, at, &offset, sizeof(offset));
}

/* Past its end, a reader yields zeros and empty strings, and sets @failed. */
struct pmupipe_reader {
	const uint8_t *data;
	size_t size;
	size_t at;
	bool big_endian;
	bool failed;
};

static inline size_t pmupipe_left(const struct pmupipe_reader *reader)
{
	return reader->size - reader->at;
}

static inline void pmupipe_seek(struct pmupipe_reader *reader, size_t at)
{
	reader->failed |= at > reader->size;
	reader->at = reader->failed ? reader->size : at;
}

static inline const uint8_t *pmupipe_get(struct pmupipe_reader *reader, size_t length)
{
	size_t at = reader->at;

	reader->failed |= length > pmupipe_left(reader);
	pmupipe_seek(reader, at + length);
	return reader->failed ? NULL : reader->data + at;
}

/* A number of 1 to 8 bytes. */
static inline uint64_t pmupipe_get_uint(struct pmupipe_reader *reader, size_t length)
{
	const uint8_t *bytes = pmupipe_get(reader, length);
	uint64_t value = 0;

	if (!bytes || !length)
		return 0;
	memcpy(&value, bytes, length);
	return reader->big_endian ? be64toh(value) >> (64 - 8 * length) : value;
}

static inline uint16_t pmupipe_get_u16(struct pmupipe_reader *reader)
{
	return pmupipe_get_uint(reader, sizeof(uint16_t));
}

static inline uint32_t pmupipe_get_u32(struct pmupipe_reader *reader)
{
	return pmupipe_get_uint(reader, sizeof(uint32_t));
}

static inline uint64_t pmupipe_get_u64(struct pmupipe_reader *reader)
{
	return pmupipe_get_uint(reader, sizeof(uint64_t));
}

/* The strings are read in place, and are terminated. */
static inline const char *pmupipe_get_text(struct pmupipe_reader *reader)
{
	const char *text = (const char *)reader->data + reader->at;

	return pmupipe_get(reader, strnlen(text, pmupipe_left(reader)) + 1) ? text : "";
}

static inline const char *pmupipe_get_string(struct pmupipe_reader *reader)
{
	size_t count = pmupipe_get_u32(reader);
	const uint8_t *text = pmupipe_get(reader, count + -count % 4);

	reader->failed |= !text || !count || text[count - 1];
	return text && !reader->failed ? (const char *)text : "";
}

#endif
