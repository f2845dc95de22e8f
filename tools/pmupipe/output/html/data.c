// SPDX-License-Identifier: MIT
#include <resolv.h>
#include <string.h>

#include "data.h"
#include "util/text.h"

#define DUMP_FLAGS	(JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15))
/* It occurs only within strings, and every way out of a script element begins with it. */
#define LESS_THAN	"\\u003c"
#define MAX_UTF8_BYTES	4

json_t *data_text(const char *bytes, size_t width)
{
	char *text = cut_to_width(for_terminal(bytes), width);
	size_t length = strnlen(text, MAX_UTF8_BYTES * width);
	json_t *value;

	/* Combining characters take no column. */
	while ((text[length] & 0xc0) == 0x80)
		length--;
	value = checked(json_stringn(text, length));
	free(text);
	return value;
}

json_t *data_bytes(const void *bytes, size_t length)
{
	size_t room = 4 * (length / 3 + 2);
	char *text = zeroed(room, 1);
	json_t *value;

	b64_ntop(bytes, length, text, room);
	value = checked(json_string_nocheck(text));
	free(text);
	return value;
}

static int measure(const char *text, size_t length, void *total)
{
	for (size_t i = 0; i < length; i++)
		*(size_t *)total += text[i] == '<' ? strlen(LESS_THAN) : 1;
	return 0;
}

bool data_append(json_t *array, json_t *value, size_t *room)
{
	size_t size = strlen(",");

	json_dump_callback(checked(value), measure, &size, DUMP_FLAGS);
	if (size > *room) {
		json_decref(value);
		return false;
	}
	*room -= size;
	json_array_append_new(array, value);
	return true;
}

static int put(const char *text, size_t length, void *out)
{
	for (size_t i = 0; i < length; i++) {
		if (text[i] == '<')
			fputs(LESS_THAN, out);
		else
			putc_unlocked(text[i], out);
	}
	return 0;
}

void data_write(const json_t *root, FILE *out)
{
	json_dump_callback(root, put, out, DUMP_FLAGS);
}
