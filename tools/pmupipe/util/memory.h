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
/* Frees what the pointers in an array of a fixed size point to. */
#define free_each(array) \
	for (size_t nth = 0; nth < sizeof(array) / sizeof(void *); nth++) \
		free((array)[nth])

/* In a function like printf(): its text, allocated. */
#define format_arguments(pattern) ({			\
	va_list arguments;				\
	char *formatted;				\
							\
	va_start(arguments, pattern);			\
	formatted = vformat(pattern, arguments);	\
	va_end(arguments);				\
	formatted;					\
})

/* Yields the pointer in @slot, after allocating @size bytes for it if it is NULL. */
#define get_or_zeroed(slot, size)	((slot) ?: ((slot) = zeroed(1, size)))

/* Adds a zeroed element to an array that is only ever allocated this way, and yields it. */
#define append(array, count) \
	((array) = grown(array, count, sizeof(typeof(*(array)))), &(array)[(count)++])

/* Unlike qsort(), it takes an array that is still NULL. */
#define sort(array, count, compare) \
	((count) ? qsort(array, count, sizeof(typeof(*(array))), compare) : (void)0)

/* For sort(), and the comparisons that it is given. */
static inline int compare_u64(const void *a, const void *b)
{
	uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;

	return (left > right) - (left < right);
}

#endif
