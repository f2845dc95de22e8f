// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "base/clock.h"
#include "robust.h"
#include "span_reader.h"

#define SLOTS_PER_READ	64
/* A client that has been told to stop begins no more spans, so its slots soon stand still. */
#define MAX_TRIES	8

static uint64_t stride(const struct span_reader *reader)
{
	return reader->has_slots ? PMUPIPE_ARENA_STRIDE : PMUPIPE_ARENA_RING_BYTES;
}

static off_t ring_start(const struct span_reader *reader, unsigned int ring)
{
	return (off_t)(PMUPIPE_ARENA_FIRST_RING + ring * stride(reader));
}

/*
 * The client's mappings hold its open file, and a lock on that goes with the last of them.
 * So we need an open file of our own. Without /proc, or if the client holds a
 * lease on it, the client stays until we stop.
 */
static int watch_and_reopen(int fd)
{
	char *path = format("/proc/self/fd/%d", fd);
	int own_fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);

	free(path);
	if (own_fd < 0)
		return fd;
	flock(fd, LOCK_SH | LOCK_NB);
	close(fd);
	return own_fd;
}

void close_passed_fd(int fd)
{
	/* Or the last close of a socket would wait for as long as its sender chose. */
	setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger) {}, sizeof(struct linger));
	close(fd);
}

bool span_reader_open(struct span_reader *reader, int fd)
{
	int seals = fcntl(fd, F_GET_SEALS);
	uint32_t version = 0;
	struct statfs kind;
	struct stat file = {};

	*reader = (struct span_reader) { .fd = fd };
	/* Memory that could shrink, or huge pages, would let the client kill us with SIGBUS. */
	if (seals > 0 && seals & F_SEAL_SHRINK && !fstatfs(fd, &kind) &&
	    kind.f_type == TMPFS_MAGIC && !fstat(fd, &file) &&
	    pread(fd, &version, sizeof(version), 0) > 0) {
		reader->has_slots = version == PMUPIPE_ARENA_VERSION;
		if (reader->has_slots) {
			reader->fd = watch_and_reopen(fd);
			reader->can_watch = reader->fd != fd;
		}
		if ((reader->has_slots || version == PMUPIPE_ARENA_FIRST_VERSION) &&
		    file.st_size >= ring_start(reader, 1))
			reader->header = robust_map(reader->fd);
	}
	if (!reader->header) {
		close_passed_fd(reader->fd);
		return false;
	}
	reader->max_rings = MIN((file.st_size - PMUPIPE_ARENA_FIRST_RING) / stride(reader),
				PMUPIPE_ARENA_RINGS);
	return true;
}

bool span_reader_claim(struct span_reader *reader, uint64_t id, const char *setup_text)
{
	struct pmupipe_arena_header *header = reader->header;

	reader->is_claimed = reader->has_slots && robust_claim(header);
	if (reader->is_claimed) {
		snprintf(header->setup, sizeof(header->setup), "%s", setup_text);
		__atomic_store_n(&header->recorder, id, __ATOMIC_RELEASE);
		pmupipe_arena_notify(header);
	}
	return reader->is_claimed;
}

void span_reader_refuse(struct span_reader *reader)
{
	__atomic_fetch_add(&reader->header->refusals, 1, __ATOMIC_RELAXED);
	pmupipe_arena_notify(reader->header);
}

void span_reader_close(struct span_reader *reader)
{
	/* A thread that has no more spans would keep its ring's memory for ever. */
	if (reader->is_claimed)
		fallocate(reader->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
			  ring_start(reader, 0), (off_t)(reader->max_rings * stride(reader)));
	if (reader->header) {
		robust_unmap(reader->header);
		close(reader->fd);
	}
	for (size_t i = 0; i < reader->nr_rings; i++)
		free(reader->rings[i].open_spans.data);
	free(reader->rings);
	*reader = (struct span_reader) {};
}

bool span_reader_is_deserted(const struct span_reader *reader)
{
	return reader->can_watch && !flock(reader->fd, LOCK_EX | LOCK_NB);
}

size_t span_reader_nr_rings(struct span_reader *reader)
{
	uint32_t used;

	if (!reader->header || reader->is_cut)
		return reader->nr_rings;
	/* One at least, to carry the drops. */
	used = __atomic_load_n(&reader->header->nr_rings, __ATOMIC_ACQUIRE) ?: 1;
	while (reader->nr_rings < MIN(used, reader->max_rings))
		(void)append(reader->rings, reader->nr_rings);
	return reader->nr_rings;
}

static void add_open_span(struct buffer *packets, const struct pmupipe_arena_slot *slot,
			  uint64_t now_ns)
{
	const struct pmupipe_span_open open = {
		.path = slot->path_and_flags,
		.start_ns = slot->start_ns,
		.seen_ns = MAX(now_ns, slot->start_ns),
	};
	const struct pmupipe_pkt_header header = { PMUPIPE_PKT_SPAN_OPEN, sizeof(open) };

	if (slot->start_ns && pmupipe_slot_is_span(slot->path_and_flags)) {
		buffer_add(packets, &header, sizeof(header));
		buffer_add(packets, &open, sizeof(open));
	}
}

/* The first slot is the root's. */
static void read_slots(const struct span_reader *reader, unsigned int ring, struct buffer *packets,
		       uint64_t now_ns)
{
	off_t start = ring_start(reader, ring) + (off_t)PMUPIPE_ARENA_RING_BYTES;
	struct pmupipe_arena_slot slots[SLOTS_PER_READ];

	for (size_t depth = 1; reader->has_slots && depth <= PMUPIPE_MAX_SPAN_DEPTH;) {
		if (pread(reader->fd, slots, sizeof(slots),
			  start + (off_t)(depth * sizeof(*slots))) != sizeof(slots))
			return;
		for (size_t i = 0; i < SLOTS_PER_READ; i++, depth++) {
			if (!slots[i].path_and_flags)
				return;
			add_open_span(packets, &slots[i], now_ns);
		}
	}
}

static bool is_equal(const struct buffer *left, const struct buffer *right)
{
	return left->used == right->used &&
	       (!left->used || !memcmp(left->data, right->data, left->used));
}

/* If the slots are the same before and after, each span is either in them or before the head. */
static void cut_ring(struct span_reader *reader, unsigned int number, uint64_t now_ns)
{
	struct ring_reader *ring = &reader->rings[number];
	struct buffer after = {};
	int tries = 0;

	do {
		ring->open_spans.used = 0;
		after.used = 0;
		read_slots(reader, number, &ring->open_spans, now_ns);
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
		ring->last_head = __atomic_load_n(&reader->header->rings[number].head,
						  __ATOMIC_ACQUIRE);
		read_slots(reader, number, &after, now_ns);
	} while (!is_equal(&ring->open_spans, &after) && ++tries < MAX_TRIES);
	free(after.data);
}

void span_reader_cut(struct span_reader *reader, uint32_t seccomp_filters)
{
	uint64_t now_ns;

	if (!reader->header || reader->is_cut)
		return;
	if (reader->is_claimed) {
		reader->header->filters = seccomp_filters;
		robust_leave(reader->header);
	}
	now_ns = pmupipe_clock_ns(CLOCK_MONOTONIC_RAW);
	/* Before the slots: a span that is found open there may yet be dropped. */
	reader->last_drops = __atomic_load_n(&reader->header->drops, __ATOMIC_ACQUIRE);
	for (size_t ring = 0; ring < span_reader_nr_rings(reader); ring++)
		cut_ring(reader, ring, now_ns);
	reader->is_cut = true;
}

/* Read and not mapped, so that the recorder stays small however many threads there are. */
static bool copy_out(const struct span_reader *reader, unsigned int ring, uint8_t *to,
		     size_t length)
{
	size_t at = reader->rings[ring].tail % PMUPIPE_ARENA_RING_BYTES;
	size_t first = MIN(length, PMUPIPE_ARENA_RING_BYTES - at);
	off_t start = ring_start(reader, ring);

	return pread(reader->fd, to, first, start + (off_t)at) == (ssize_t)first &&
	       (first == length ||
		pread(reader->fd, to + first, length - first, start) == (ssize_t)(length - first));
}

static void begin_packet(const struct span_reader *reader, unsigned int ring, struct buffer *packet)
{
	const struct pmupipe_pkt_spans spans = {
		{ PMUPIPE_PKT_SPANS }, ring, reader->drop_causes, reader->drops,
	};

	packet->used = 0;
	buffer_add(packet, &spans, sizeof(spans));
}

static void end_packet(struct buffer *packet)
{
	struct pmupipe_pkt_header *header = (void *)packet->data;

	header->length = packet->used - PMUPIPE_PKT_HEADER_BYTES;
}

bool span_reader_take(struct span_reader *reader, unsigned int number, struct buffer *packet)
{
	struct pmupipe_arena_ring *shared = &reader->header->rings[number];
	uint64_t drops = reader->is_cut ? reader->last_drops :
			 __atomic_load_n(&reader->header->drops, __ATOMIC_ACQUIRE);
	struct ring_reader *ring = &reader->rings[number];
	uint64_t length = (reader->is_cut ? ring->last_head :
			   __atomic_load_n(&shared->head, __ATOMIC_ACQUIRE)) - ring->tail;

	packet->used = 0;
	if (!length && !ring->open_spans.used && drops == reader->drops)
		return true;
	reader->drops = drops;
	reader->drop_causes = __atomic_load_n(&reader->header->drop_causes, __ATOMIC_RELAXED);
	begin_packet(reader, number, packet);
	if (length > PMUPIPE_ARENA_RING_BYTES ||
	    !copy_out(reader, number, buffer_end(packet, length), length))
		return false;
	packet->used += length;
	if (ring->open_spans.used)
		buffer_add(packet, ring->open_spans.data, ring->open_spans.used);
	end_packet(packet);

	ring->open_spans.used = 0;
	ring->tail += length;
	__atomic_store_n(&shared->tail, ring->tail, __ATOMIC_RELEASE);
	return true;
}

void span_reader_peek(const struct span_reader *reader, unsigned int ring, struct buffer *packet)
{
	begin_packet(reader, ring, packet);
	if (!reader->is_cut)
		read_slots(reader, ring, packet, pmupipe_clock_ns(CLOCK_MONOTONIC_RAW));
	end_packet(packet);
	if (packet->used == sizeof(struct pmupipe_pkt_spans))
		packet->used = 0;
}
