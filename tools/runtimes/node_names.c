// SPDX-License-Identifier: MIT
#include <pthread.h>
#include <search.h>
#include <stdbool.h>

#include "node_names.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned int nr_seen;
static void *seen;

static int compare_addresses(const void *left, const void *right)
{
	return (left > right) - (left < right);
}

const struct pmupipe_name *node_name(unsigned int kind, const char *name, const char *type,
				     const char *shape, const char *backend)
{
	bool has_room = __atomic_load_n(&nr_seen, __ATOMIC_RELAXED) < MAX_SHAPED_NODES;
	const struct pmupipe_name *result = pmupipe_intern_node(&(struct pmupipe_node) {
		sizeof(struct pmupipe_node), kind, name, type, has_room ? shape : "(various)",
		backend,
	});

	/* It never waits, since a forked child may have inherited the lock. */
	if (!has_room || pthread_mutex_trylock(&lock))
		return result;
	if (!tfind(result, &seen, compare_addresses) && tsearch(result, &seen, compare_addresses))
		__atomic_fetch_add(&nr_seen, 1, __ATOMIC_RELAXED);
	pthread_mutex_unlock(&lock);
	return result;
}
