// SPDX-License-Identifier: MIT
#include <err.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "memory.h"

void *checked(void *allocated)
{
	if (!allocated)
		errx(EXIT_FAILURE, "out of memory");
	return allocated;
}

void *zeroed(size_t count, size_t size)
{
	return checked(calloc(count ?: 1, size));
}

char *format(const char *pattern, ...)
{
	va_list arguments;
	char *text;
	int length;

	va_start(arguments, pattern);
	length = vasprintf(&text, pattern, arguments);
	va_end(arguments);
	return checked(length < 0 ? NULL : text);
}

/* The room doubles at each power of two, so it needs no count of its own. */
void *grown(void *array, size_t count, size_t size)
{
	if (!(count & (count - 1)))
		array = checked(reallocarray(array, 2 * count ?: 1, size));
	memset((char *)array + count * size, 0, size);
	return array;
}
