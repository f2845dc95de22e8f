/* SPDX-License-Identifier: MIT */
/* Allocation that ends the program rather than fail. */
#ifndef UTIL_MEMORY_H
#define UTIL_MEMORY_H

#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/param.h>

__attribute__((returns_nonnull)) void *checked(void *allocated);
__attribute__((returns_nonnull)) void *zeroed(size_t count, size_t size);
__attribute__((format(printf, 1, 0), returns_nonnull))
char *vformat(const char *pattern, va_list arguments);
__attribute__((format(printf, 1, 2), returns_nonnull)) char *format(const char *pattern, ...);
/* Adds to an allocated text, which may start as NULL. */
__attribute__((format(printf, 2, 3))) void extend_text(char **text, const char *pattern, ...);
__attribute__((returns_nonnull)) void *grown(void *array, size_t count, size_t size);

/* Adds a zeroed element to an array that is only ever allocated this way, and yields it. */
#define append(array, count) \
	((array) = grown(array, count, sizeof(typeof(*(array)))), &(array)[(count)++])

/* For qsort(), and the comparisons that it is given. */
static inline int compare_u64(const void *a, const void *b)
{
	uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;

	return (left > right) - (left < right);
}

#endif
