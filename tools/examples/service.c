// SPDX-License-Identifier: MIT
/* A small service with spans. Its cache grows all at once, which makes one request slow. */
#include <pmupipe/profiler.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define NR_REQUESTS		300
#define KEYS_PER_REQUEST	600
#define FIRST_SLOTS		(1U << 18)
#define TEXT_BYTES		(KEYS_PER_REQUEST * 21 + 1)
#define STEP			__attribute__((noinline))

struct cache {
	unsigned long *slots;
	size_t size;
	size_t used;
};

static unsigned long *find_slot(const struct cache *cache, unsigned long key)
{
	size_t at = (key * 0x9e3779b97f4a7c15 >> 20) % cache->size;

	while (cache->slots[at] && cache->slots[at] != key)
		at = (at + 1) % cache->size;
	return &cache->slots[at];
}

STEP static void rehash(struct cache *cache)
{
	size_t size = cache->size ? 4 * cache->size : FIRST_SLOTS;
	struct cache larger = { calloc(size, sizeof(*larger.slots)), size, cache->used };

	if (!larger.slots)
		abort();
	for (size_t i = 0; i < cache->size; i++)
		if (cache->slots[i])
			*find_slot(&larger, cache->slots[i]) = cache->slots[i];
	free(cache->slots);
	*cache = larger;
}

STEP static void parse(const char *text, unsigned long *keys)
{
	PMUPIPE_SPAN("parse");

	for (int i = 0; i < KEYS_PER_REQUEST; i++)
		keys[i] = strtoul(text, (char **)&text, 10);
}

STEP static void look_up(struct cache *cache, const unsigned long *keys)
{
	PMUPIPE_SPAN("look up");

	if (2 * cache->used >= cache->size)
		rehash(cache);
	for (int i = 0; i < KEYS_PER_REQUEST; i++) {
		unsigned long *slot = find_slot(cache, keys[i]);

		cache->used += !*slot;
		*slot = keys[i];
	}
}

/* The reply is also the next request. */
STEP static void reply(char *text, const unsigned long *keys)
{
	PMUPIPE_SPAN("reply");

	for (int i = 0; i < KEYS_PER_REQUEST; i++)
		text += sprintf(text, "%lu ", keys[i] * 48271 % 2147483647);
}

static void *serve(void *unused)
{
	unsigned long keys[KEYS_PER_REQUEST];
	struct cache cache = {};
	char text[TEXT_BYTES];

	pthread_setname_np(pthread_self(), "worker");
	for (int i = 0, length = 0; i < KEYS_PER_REQUEST; i++)
		length += sprintf(text + length, "%d ", i + 1);
	rehash(&cache);
	for (int request = 0; request < NR_REQUESTS; request++) {
		PMUPIPE_SPAN("request");

		parse(text, keys);
		look_up(&cache, keys);
		reply(text, keys);
	}
	free(cache.slots);
	return NULL;
}

int main(void)
{
	pthread_t worker;

	if (pthread_create(&worker, NULL, serve, NULL))
		return EXIT_FAILURE;
	return pthread_join(worker, NULL);
}
