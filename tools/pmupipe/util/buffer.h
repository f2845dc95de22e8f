/* SPDX-License-Identifier: MIT */
/* Bytes that arrive at the end and are taken from the start. */
#ifndef UTIL_BUFFER_H
#define UTIL_BUFFER_H

#include "codec/bytes.h"
#include "memory.h"

struct buffer {
	uint8_t *data;
	size_t used;
	size_t room;
};

/* Where @length more bytes can go. The caller then adds to @used. */
static inline uint8_t *buffer_end(struct buffer *buffer, size_t length)
{
	if (!buffer->data || buffer->used + length > buffer->room) {
		buffer->room = MAX(buffer->used + length, 2 * buffer->room) + 1;
		buffer->data = checked(realloc(buffer->data, buffer->room));
	}
	return buffer->data + buffer->used;
}

static inline void buffer_add(struct buffer *buffer, const void *bytes, size_t length)
{
	memcpy(buffer_end(buffer, length), bytes, length);
	buffer->used += length;
}

static inline void buffer_consume(struct buffer *buffer, size_t length)
{
	buffer->used -= length;
	if (length)
		memmove(buffer->data, buffer->data + length, buffer->used);
}

#endif
