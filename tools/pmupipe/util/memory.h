/* SPDX-License-Identifier: MIT */
/* Allocation that ends the program rather than fail. */
#ifndef UTIL_MEMORY_H
#define UTIL_MEMORY_H

#include <stdlib.h>

__attribute__((returns_nonnull)) void *checked(void *allocated);
__attribute__((returns_nonnull)) void *zeroed(size_t count, size_t size);
__attribute__((format(printf, 1, 2), returns_nonnull)) char *format(const char *pattern, ...);
__attribute__((returns_nonnull)) void *grown(void *array, size_t count, size_t size);

/* Adds a zeroed element to an array that is only ever allocated this way, and yields it. */
#define append(array, count) \
	((array) = grown(array, count, sizeof(*(array))), &(array)[(count)++])

#endif
