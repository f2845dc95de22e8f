// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "codec/spans.h"
#include "span_reader.h"

bool span_reader_open(struct span_reader *reader, int fd)
{
	int seals = fcntl(fd, F_GET_SEALS);
	void *header = MAP_FAILED;
	struct statfs kind;
	struct stat file;

	/* Memory that could shrink, or huge pages, would let the client kill us with SIGBUS. */
	if (seals > 0 && seals & F_SEAL_SHRINK && !fstatfs(fd, &kind) &&
	    kind.f_type == TMPFS_MAGIC && !fstat(fd, &file) &&
	    (uint64_t)file.st_size >= PMUPIPE_ARENA_BYTES(1))
		header = mmap(NULL, sizeof(*reader->header), PROT_READ | PROT_WRITE, MAP_SHARED, fd,
			      0);
	if (header == MAP_FAILED) {
		close(fd);
		return false;
	}

	*reader = (struct span_reader) {
		header, fd, MIN(file.st_size / PMUPIPE_ARENA_RING_BYTES - 1, PMUPIPE_ARENA_RINGS),
	};
	if (reader->header->version != PMUPIPE_ARENA_VERSION)
		span_reader_close(reader);
	return reader->header;
}

void span_reader_close(struct span_reader *reader)
{
	if (reader->header) {
		munmap(reader->header, sizeof(*reader->header));
		close(reader->fd);
	}
	free(reader->tails);
	*reader = (struct span_reader) {};
}

size_t span_reader_nr_rings(struct span_reader *reader)
{
	uint32_t used;

	if (!reader->header)
		return 0;
	/* One at least, to carry the drops. */
	used = __atomic_load_n(&reader->header->nr_rings, __ATOMIC_ACQUIRE) ?: 1;
	while (reader->nr_rings < MIN(used, reader->max_rings))
		(void)append(reader->tails, reader->nr_rings);
	return reader->nr_rings;
}

/* Read and not mapped, so that the recorder stays small however many threads there are. */
static bool copy_out(const struct span_reader *reader, unsigned int ring, uint8_t *to,
		     size_t length)
{
	size_t at = reader->tails[ring] % PMUPIPE_ARENA_RING_BYTES;
	size_t first = MIN(length, PMUPIPE_ARENA_RING_BYTES - at);
	off_t start = (off_t)PMUPIPE_ARENA_BYTES(ring);

	return pread(reader->fd, to, first, start + (off_t)at) == (ssize_t)first &&
	       (first == length ||
		pread(reader->fd, to + first, length - first, start) == (ssize_t)(length - first));
}

bool span_reader_take(struct span_reader *reader, unsigned int ring, struct buffer *packet)
{
	struct pmupipe_arena_ring *shared = &reader->header->rings[ring];
	uint64_t length = __atomic_load_n(&shared->head, __ATOMIC_ACQUIRE) - reader->tails[ring];
	struct pmupipe_pkt_spans spans = {
		.header = { PMUPIPE_PKT_SPANS, sizeof(spans) - sizeof(spans.header) + length },
		.ring = ring,
		.drops = __atomic_load_n(&reader->header->drops, __ATOMIC_RELAXED),
	};

	packet->used = 0;
	if (!length && spans.drops == reader->drops)
		return true;
	buffer_add(packet, &spans, sizeof(spans));
	if (length > PMUPIPE_ARENA_RING_BYTES ||
	    !copy_out(reader, ring, buffer_end(packet, length), length))
		return false;
	packet->used += length;
	reader->drops = spans.drops;
	reader->tails[ring] += length;
	__atomic_store_n(&shared->tail, reader->tails[ring], __ATOMIC_RELEASE);
	return true;
}
