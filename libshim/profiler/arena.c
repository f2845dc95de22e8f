// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "arena.h"
#include "thread_counters.h"

uint64_t pmupipe_arena_epoch = 1;

/* Within the service's lock. Zero is PTHREAD_MUTEX_INITIALIZER, at which sparse balks. */
static pthread_mutex_t lock;
static struct pmupipe_arena *current;

/* Returns the descriptor, or -1. */
static int create_memory(struct pmupipe_arena *arena)
{
	size_t bytes = PMUPIPE_ARENA_BYTES(arena->nr_rings);
	void *memory = MAP_FAILED;
	struct rlimit file_size;
	int fd;

	/* Going past it would raise SIGXFSZ. */
	if (getrlimit(RLIMIT_FSIZE, &file_size) || file_size.rlim_cur < bytes)
		return -1;
	fd = memfd_create("pmupipe-spans", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	if (fd < 0)
		return -1;

	/*
	 * Mapped all at once, since the program may close any descriptor that
	 * we keep. But without access, or mlockall() would fill it.
	 */
	if (!ftruncate(fd, (off_t)bytes) &&
	    !fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL))
		memory = mmap(NULL, bytes, PROT_NONE, MAP_SHARED, fd, 0);
	if (memory != MAP_FAILED && !madvise(memory, bytes, MADV_DONTFORK) &&
	    !madvise(memory, bytes, MADV_DONTDUMP) &&
	    !mprotect(memory, sizeof(*arena->header), PROT_READ | PROT_WRITE)) {
		arena->header = memory;
		return fd;
	}
	if (memory != MAP_FAILED)
		munmap(memory, bytes);
	close(fd);
	return -1;
}

/* Address space that is limited is the program's first. */
static unsigned int affordable_rings(void)
{
	struct rlimit space;

	if (getrlimit(RLIMIT_AS, &space))
		return PMUPIPE_ARENA_RINGS;
	return MIN(space.rlim_cur / 16 / PMUPIPE_ARENA_RING_BYTES + 1, PMUPIPE_ARENA_RINGS);
}

struct pmupipe_arena *pmupipe_arena_create(const char *setup_text, int *fd)
{
	struct pmupipe_arena *arena = calloc(1, sizeof(*arena));

	*fd = -1;
	for (unsigned int rings = affordable_rings(); arena && rings && *fd < 0; rings /= 2) {
		arena->nr_rings = rings;
		*fd = create_memory(arena);
	}
	if (*fd < 0) {
		free(arena);
		return NULL;
	}

	arena->header->version = PMUPIPE_ARENA_VERSION;
	arena->users = 1;
	arena->received_fd = -1;
	pmupipe_parse_span_setup(setup_text ?: "", &arena->setup);
	if (!pmupipe_is_counts_fd(arena->setup.fd))
		arena->setup.fd = -1;

	pthread_mutex_lock(&lock);
	current = arena;
	__atomic_fetch_add(&pmupipe_arena_epoch, 1, __ATOMIC_RELAXED);
	pthread_mutex_unlock(&lock);
	return arena;
}

void pmupipe_arena_set_up(struct pmupipe_arena *arena, const char *setup_text, int fd)
{
	char in_force[PMUPIPE_SETUP_TEXT_BYTES];

	pthread_mutex_lock(&lock);
	pmupipe_format_span_setup(in_force, &arena->setup);
	/* What was inherited mostly serves, and a change would cost open spans their counts. */
	if (arena->received_fd < 0 && strcmp(setup_text, in_force) != 0) {
		pmupipe_parse_span_setup(setup_text, &arena->setup);
		arena->setup.fd = fd;
		arena->received_fd = fd;
		__atomic_fetch_add(&pmupipe_arena_epoch, 1, __ATOMIC_RELAXED);
	} else if (fd >= 0) {
		close(fd);
	}
	pthread_mutex_unlock(&lock);
}

/* With the lock. */
static void release(struct pmupipe_arena *arena)
{
	if (--arena->users)
		return;
	munmap(arena->header, PMUPIPE_ARENA_BYTES(arena->nr_rings));
	free(arena);
}

/* At once, since it pins the module. A thread that still asks gets no counts. */
static void close_received_fd(const struct pmupipe_arena *arena)
{
	if (pmupipe_is_counts_fd(arena->received_fd))
		close(arena->received_fd);
}

void pmupipe_arena_retire(struct pmupipe_arena *arena)
{
	pthread_mutex_lock(&lock);
	close_received_fd(arena);
	current = NULL;
	__atomic_fetch_add(&pmupipe_arena_epoch, 1, __ATOMIC_RELAXED);
	release(arena);
	pthread_mutex_unlock(&lock);
}

void pmupipe_arena_forked(void)
{
	/* A thread that this process lacks may have held it. */
	pthread_mutex_init(&lock, NULL);
	if (current)
		close_received_fd(current);
	free(current);
	current = NULL;
	pmupipe_arena_epoch++;
}

/* With the lock. A ring that was left goes on from where it stopped. */
static void take_ring(struct pmupipe_seat *seat)
{
	struct pmupipe_arena *arena = seat->arena;
	const bool *vacant = memchr(arena->taken, false, arena->nr_rings);
	unsigned int number;

	if (!vacant)
		return;
	number = vacant - arena->taken;
	seat->data = pmupipe_arena_data(arena->header, number);
	if (mprotect(seat->data, PMUPIPE_ARENA_RING_BYTES, PROT_READ | PROT_WRITE))
		return;
	arena->taken[number] = true;
	seat->ring = &arena->header->rings[number];
	if (number >= arena->header->nr_rings)
		__atomic_store_n(&arena->header->nr_rings, number + 1, __ATOMIC_RELEASE);
}

static void leave(struct pmupipe_seat *seat)
{
	if (seat->ring)
		seat->arena->taken[seat->ring - seat->arena->header->rings] = false;
	if (seat->arena)
		release(seat->arena);
	*seat = (struct pmupipe_seat) {};
}

void pmupipe_seat_take(struct pmupipe_seat *seat, struct pmupipe_span_setup *setup)
{
	pthread_mutex_lock(&lock);
	leave(seat);
	seat->epoch = pmupipe_arena_epoch;
	seat->arena = current;
	setup->events.nr = 0;
	if (current) {
		current->users++;
		*setup = current->setup;
		take_ring(seat);
	}
	pthread_mutex_unlock(&lock);
}

void pmupipe_seat_leave(struct pmupipe_seat *seat)
{
	pthread_mutex_lock(&lock);
	leave(seat);
	pthread_mutex_unlock(&lock);
}

bool pmupipe_seat_write(struct pmupipe_seat *seat, const void *packet, size_t bytes)
{
	const size_t size = PMUPIPE_ARENA_RING_BYTES;
	uint64_t head, end;
	size_t first;

	if (!seat->ring)
		return false;
	head = seat->ring->head;
	end = __atomic_load_n(&seat->ring->tail, __ATOMIC_ACQUIRE) + size;
	if (head + bytes > end)
		return false;

	first = MIN(bytes, size - head % size);
	memcpy(seat->data + head % size, packet, first);
	memcpy(seat->data, (const uint8_t *)packet + first, bytes - first);
	pmupipe_seat_commit(seat, bytes);
	seat->limit = MIN(end, roundup(head + bytes + 1, size));
	return true;
}
