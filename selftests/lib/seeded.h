/* SPDX-License-Identifier: GPL-2.0-only */
/* Random values that are the same on every run. */
#ifndef SEEDED_H
#define SEEDED_H

#include <stdint.h>
#include <stdlib.h>

#define for_each_seed(rounds)	for (int seed = 0; seed < (rounds) && (srand48(seed), 1); seed++)

static inline uint64_t random_u64(void)
{
	uint64_t high = (uint32_t)mrand48();

	return high << 32 | (uint32_t)mrand48();
}

static inline size_t random_below(size_t limit)
{
	return limit ? random_u64() % limit : 0;
}

/* It lasts for 1024 calls. */
static inline const char *random_text(void)
{
	static char texts[1024][24];
	static size_t next;
	char *text = texts[next++ % 1024];
	size_t length = random_below(sizeof(*texts));

	text[length] = '\0';
	while (length--)
		text[length] = (char)(1 + random_below(127));
	return text;
}

#endif
