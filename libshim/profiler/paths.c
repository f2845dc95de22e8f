// SPDX-License-Identifier: MIT
#include <pthread.h>
#include <search.h>
#include <stdlib.h>

#include "codec/spans.h"
#include "paths.h"

static const char overflow_name[] = "(too many or too deep)";

const struct pmupipe_path pmupipe_root_path = { .name = "" };
const struct pmupipe_path pmupipe_overflow_path = { &pmupipe_root_path, overflow_name, NULL, 1, 1 };

/* Innermost of all locks. */
static pthread_mutex_t lock;
static void *names, *paths;
static uint32_t nr_names, nr_paths = 2;

static void lock_tables(void)
{
	pthread_mutex_lock(&lock);
}

static void unlock_tables(void)
{
	pthread_mutex_unlock(&lock);
}

static void prepare_lock(void)
{
	pthread_mutex_init(&lock, NULL);
	pthread_atfork(lock_tables, unlock_tables, unlock_tables);
}

static void enter(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, prepare_lock);
	lock_tables();
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(a, b);
}

static int compare_paths(const void *a, const void *b)
{
	return memcmp(a, b, offsetof(struct pmupipe_path, id));
}

/* Returns the tree's copy of @key, or NULL. */
static void *add_copy(void **tree, const void *key, size_t size, comparison_fn_t compare)
{
	void *copy = malloc(size);

	if (copy && tsearch(memcpy(copy, key, size), tree, compare))
		return copy;
	free(copy);
	return NULL;
}

const struct pmupipe_name *pmupipe_intern(const char *text)
{
	char cut[PMUPIPE_MAX_SPAN_NAME_BYTES + 1];
	const void *name = NULL;
	size_t length;
	void **found;

	text = text && *text ? text : "(unnamed)";
	length = strnlen(text, PMUPIPE_MAX_SPAN_NAME_BYTES);
	/* Not within a character of UTF-8. */
	while (length > PMUPIPE_MAX_SPAN_NAME_BYTES - 3 && (text[length] & 0xc0) == 0x80)
		length--;
	*(char *)mempcpy(cut, text, length) = '\0';

	enter();
	found = tfind(cut, &names, compare_names);
	if (found)
		name = *found;
	else if (nr_names < PMUPIPE_MAX_SPAN_PATHS)
		name = add_copy(&names, cut, length + 1, compare_names);
	nr_names += name && !found;
	unlock_tables();
	return name ?: overflow_name;
}

const struct pmupipe_path *pmupipe_find_path(const struct pmupipe_path *parent, const char *name,
					     const char *backend)
{
	struct pmupipe_path key = { parent, name, backend, .depth = parent->depth + 1 };
	const struct pmupipe_path *path = NULL;
	void **found;

	enter();
	key.id = nr_paths;
	found = tfind(&key, &paths, compare_paths);
	if (found)
		path = *found;
	else if (nr_paths < PMUPIPE_MAX_SPAN_PATHS && key.depth <= PMUPIPE_MAX_SPAN_DEPTH)
		path = add_copy(&paths, &key, sizeof(key), compare_paths);
	nr_paths += path && !found;
	unlock_tables();
	return path ?: &pmupipe_overflow_path;
}
