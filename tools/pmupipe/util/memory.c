// SPDX-License-Identifier: MIT
#include <err.h>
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

char *vformat(const char *pattern, va_list arguments)
{
	char *text;

	return checked(vasprintf(&text, pattern, arguments) < 0 ? NULL : text);
}

char *format(const char *pattern, ...)
{
	return format_arguments(pattern);
}

void extend_text(char **text, const char *pattern, ...)
{
	char *earlier = *text, *more = format_arguments(pattern);

	*text = format("%s%s", earlier ?: "", more);
	free(earlier);
	free(more);
}

/* The room doubles at each power of two, so it needs no count of its own. */
void *grown(void *array, size_t count, size_t size)
{
	if (!(count & (count - 1)))
		array = checked(reallocarray(array, 2 * count ?: 1, size));
	memset((char *)array + count * size, 0, size);
	return array;
}
