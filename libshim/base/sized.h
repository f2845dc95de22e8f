/* SPDX-License-Identifier: MIT */
/* Public structs that begin with their size, and may come from another release. */
#ifndef PMUPIPE_BASE_SIZED_H
#define PMUPIPE_BASE_SIZED_H

#include <errno.h>
#include <stddef.h>
#include <string.h>
#include <sys/param.h>

/* @last is the last member that the struct had in its first release. */
#define pmupipe_sized_in(to, from, last) \
	pmupipe_copy_in(to, sizeof(*(to)), from, pmupipe_size_through(to, last))
#define pmupipe_sized_out(to, from, last) \
	pmupipe_copy_out(to, from, sizeof(*(from)), pmupipe_size_through(from, last))
#define pmupipe_size_through(pointer, last) \
	(offsetof(typeof(*(pointer)), last) + sizeof(typeof((pointer)->last)))

/* What an older caller lacks is zero; what a newer one has beyond ours must be. */
static inline int pmupipe_copy_in(void *to, size_t size, const void *from, size_t min_size)
{
	size_t given = *(const size_t *)from;

	if (given < min_size)
		return -EINVAL;
	for (size_t i = size; i < given; i++)
		if (((const char *)from)[i])
			return -E2BIG;
	memset(to, 0, size);
	memcpy(to, from, MIN(size, given));
	return 0;
}

static inline int pmupipe_copy_out(void *to, const void *from, size_t size, size_t min_size)
{
	size_t given = *(size_t *)to;

	if (given < min_size)
		return -EINVAL;
	memset(to, 0, given);
	memcpy(to, from, MIN(size, given));
	*(size_t *)to = given;
	return 0;
}

#endif
