// SPDX-License-Identifier: MIT
#include <pthread.h>

#include "preloader.h"

/* One CPU's next chunk. */
struct preload {
	pthread_mutex_t lock;	/* for all of this, and held while it is being loaded */
	enum { PRELOAD_NONE, PRELOAD_ASKED, PRELOAD_SOUND, PRELOAD_DAMAGED } state;
	struct chunk chunk;
	struct buffer payload;
};

struct preloader {
	struct capture *capture;
	unsigned int nr_cpus;
	/* These two are the working thread's. */
	unsigned int next_cpu;
	struct chunk_scratch scratch;

	struct preload by_cpu[];
};

struct preloader *preloader_new(struct capture *capture)
{
	unsigned int nr_cpus = PMUPIPE_MAX_CPUS;
	struct preloader *preloader;

	while (nr_cpus && !capture->last_ring_chunks[nr_cpus - 1])
		nr_cpus--;
	preloader = zeroed(1, sizeof(*preloader) + nr_cpus * sizeof(struct preload));
	preloader->capture = capture;
	preloader->nr_cpus = nr_cpus;
	for (unsigned int cpu = 0; cpu < nr_cpus; cpu++)
		pthread_mutex_init(&preloader->by_cpu[cpu].lock, NULL);
	return preloader;
}

void preloader_free(struct preloader *preloader)
{
	for (unsigned int cpu = 0; cpu < preloader->nr_cpus; cpu++)
		free(preloader->by_cpu[cpu].payload.data);
	chunk_scratch_free(&preloader->scratch);
	free(preloader);
}

void preloader_ask(struct preloader *preloader, const struct chunk *chunk)
{
	struct preload *preload = &preloader->by_cpu[chunk->header.source];

	pthread_mutex_lock(&preload->lock);
	preload->state = PRELOAD_ASKED;
	preload->chunk = *chunk;
	pthread_mutex_unlock(&preload->lock);
}

bool preloader_load(struct preloader *preloader, const struct chunk *chunk, struct buffer *payload)
{
	struct preload *preload = &preloader->by_cpu[chunk->header.source];
	struct buffer spent = *payload;
	bool is_loaded, is_sound;

	pthread_mutex_lock(&preload->lock);
	is_sound = preload->state == PRELOAD_SOUND;
	is_loaded = is_sound || preload->state == PRELOAD_DAMAGED;
	preload->state = PRELOAD_NONE;
	if (is_loaded) {
		*payload = preload->payload;
		preload->payload = spent;
	}
	pthread_mutex_unlock(&preload->lock);
	return is_loaded ? chunk_account(preloader->capture, chunk, is_sound) :
			   chunk_load(preloader->capture, chunk, payload);
}

bool preloader_work(struct preloader *preloader)
{
	bool is_asked = false;

	for (unsigned int i = 0; !is_asked && i < preloader->nr_cpus; i++) {
		struct preload *preload = &preloader->by_cpu[preloader->next_cpu];

		preloader->next_cpu = (preloader->next_cpu + 1) % preloader->nr_cpus;
		pthread_mutex_lock(&preload->lock);
		is_asked = preload->state == PRELOAD_ASKED;
		if (is_asked)
			preload->state = chunk_read(preloader->capture->fd, &preloader->scratch,
						    &preload->chunk, &preload->payload) ?
					 PRELOAD_SOUND : PRELOAD_DAMAGED;
		pthread_mutex_unlock(&preload->lock);
	}
	return is_asked;
}
