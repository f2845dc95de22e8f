// SPDX-License-Identifier: MIT
#include <unistd.h>

#include "capture.h"
#include "plain_stream.h"

static int check_header(struct chunk_reader *chunks, struct pmupipe_error *error)
{
	struct pmupipe_file_header header = {};

	chunk_read_at(chunks, &header, sizeof(header), 0);
	if (memcmp(header.magic, PMUPIPE_FILE_MAGIC, sizeof(header.magic)) != 0) {
		/* A capture whose first bytes are damaged still has chunks near its start. */
		struct chunk_reader start = { .fd = chunks->fd, .size = chunks->size };

		if (start.size > 4 * PMUPIPE_CHUNK_MAX_BYTES)
			start.size = 4 * PMUPIPE_CHUNK_MAX_BYTES;
		chunks->damaged = true;
		if (!chunk_next(&start))
			return pmupipe_fail(error, -1,
					    "it is not a capture: make one with 'pmupipe record'");
	} else if (header.version > PMUPIPE_FILE_VERSION) {
		return pmupipe_fail(error, -1,
				    "its format is version %u, and this release reads up to %u: upgrade pmupipe",
				    header.version, PMUPIPE_FILE_VERSION);
	}
	return 0;
}

static int describe(struct capture *capture, struct pmupipe_error *error)
{
	int plain;

	if (!capture->chunks.size)
		return pmupipe_fail(error, -1, "it is empty: make one with 'pmupipe record'");

	plain = plain_stream_describe(&capture->description, &capture->chunks, error);
	capture->is_plain_stream = plain > 0;
	if (plain)
		return MIN(plain, 0);
	if (check_header(&capture->chunks, error))
		return -1;
	capture_rewind(capture);
	description_load(&capture->description, &capture->chunks);
	return 0;
}

struct capture *capture_open(int fd, struct pmupipe_error *error)
{
	struct capture *capture = zeroed(1, sizeof(*capture));
	off_t size = lseek(fd, 0, SEEK_END);

	capture->chunks.fd = fd;
	capture->chunks.size = size < 0 ? 0 : size;
	capture->chunks.payload = zeroed(PMUPIPE_CHUNK_MAX_BYTES, 1);
	description_init(&capture->description);
	if (describe(capture, error)) {
		capture_close(capture);
		return NULL;
	}
	capture_rewind(capture);
	return capture;
}

static void free_rings(struct capture *capture)
{
	for (unsigned int cpu = 0; capture->rings && cpu < PMUPIPE_MAX_CPUS; cpu++)
		free(capture->rings[cpu]);
	free(capture->rings);
}

void capture_close(struct capture *capture)
{
	close(capture->chunks.fd);
	description_free(&capture->description);
	client_reader_reset(&capture->clients);
	free(capture->chunks.payload);
	free_rings(capture);
	free(capture);
}

void capture_rewind(struct capture *capture)
{
	capture->chunks.offset = capture->is_plain_stream ? 0 : sizeof(struct pmupipe_file_header);
	client_reader_reset(&capture->clients);
	capture->unread = (struct pmupipe_reader) {};
	free_rings(capture);
	capture->rings = zeroed(PMUPIPE_MAX_CPUS, sizeof(struct ring_source *));
}

static bool enter_ring_chunk(struct capture *capture, struct item *item)
{
	const struct pmupipe_chunk_header *header = &capture->chunks.header;
	struct ring_source *ring;

	if (header->source >= PMUPIPE_MAX_CPUS)
		return false;

	ring = capture->rings[header->source] ?: zeroed(1, sizeof(*ring));
	capture->rings[header->source] = ring;
	/* A stream may begin on rings that have been read from, so the first can start anywhere. */
	item->after_hole = ring->position && ring->position != header->position;
	if (item->after_hole) {
		capture->chunks.damaged = true;
		ring->decoder = (struct pmupipe_ring_decoder) {};
	}
	ring->position = header->position + header->length;
	return true;
}

static bool next_ring_item(struct capture *capture, struct item *item)
{
	unsigned int cpu = capture->chunks.header.source;

	while (pmupipe_get_packet(&capture->unread, &item->ring.packet)) {
		pmupipe_ring_decode(&capture->rings[cpu]->decoder, &item->ring);
		if (item->ring.kind != PMUPIPE_RING_MALFORMED) {
			item->kind = ITEM_RING;
			item->ring.sample.cpu = cpu;
			item->period_ns = capture->rings[cpu]->decoder.period_ns;
			return true;
		}
		capture->chunks.damaged = true;
	}
	capture->chunks.damaged |= pmupipe_left(&capture->unread) != 0;
	capture->unread = (struct pmupipe_reader) {};
	return false;
}

static bool next_packet_item(struct capture *capture, struct item *item)
{
	if (!client_reader_next(&capture->clients, &item->packet))
		return false;
	item->kind = ITEM_PACKET;
	item->client = capture->clients.client;
	item->after_hole = capture->clients.after_hole;
	capture->clients.after_hole = false;
	return true;
}

static bool next_plain_item(struct capture *capture, struct item *item)
{
	while (!next_packet_item(capture, item)) {
		if (!client_reader_add_plain(&capture->clients, &capture->chunks,
					     &capture->description)) {
			capture->ended = !client_reader_unread(&capture->clients);
			return false;
		}
	}
	return true;
}

bool capture_next(struct capture *capture, struct item *item)
{
	struct chunk_reader *chunks = &capture->chunks;
	struct pmupipe_reader payload;

	item->after_hole = false;
	item->excluded = false;
	item->more_samples = 0;
	if (capture->is_plain_stream)
		return next_plain_item(capture, item);

	while (!next_ring_item(capture, item) && !next_packet_item(capture, item)) {
		bool more = chunk_next(chunks);

		if (capture->on_progress)
			capture->on_progress(chunks);
		if (!more)
			return false;
		if (!chunk_load(chunks, &payload))
			continue;

		switch (chunks->header.type) {
		case PMUPIPE_CHUNK_RING:
			if (enter_ring_chunk(capture, item))
				capture->unread = payload;
			else
				chunks->damaged = true;
			break;
		case PMUPIPE_CHUNK_CLIENT:
		case PMUPIPE_CHUNK_CLIENT_MORE:
			client_reader_add_chunk(&capture->clients, chunks, &capture->description);
			break;
		case PMUPIPE_CHUNK_PEER:
			client_reader_add_peer(&capture->clients, chunks);
			break;
		case PMUPIPE_CHUNK_CLOCK:
			if (payload.size < sizeof(item->clock))
				break;
			item->kind = ITEM_CLOCK;
			memcpy(&item->clock, payload.data, sizeof(item->clock));
			return true;
		case PMUPIPE_CHUNK_END:
			capture->ended = true;
			chunks->damaged |= chunks->offset != chunks->size ||
					   client_reader_unread(&capture->clients) ||
					   chunks->header.position + sizeof(chunks->header) !=
					   chunks->payload_offset;
			chunks->offset = chunks->size;
			break;
		}
	}
	return true;
}

bool capture_is_multiplexed(struct capture *capture)
{
	bool found = false;
	struct item item;

	while (!found && capture_next(capture, &item))
		found = item.kind == ITEM_RING && item.ring.kind == PMUPIPE_RING_WAITING;
	capture_rewind(capture);
	return found;
}
