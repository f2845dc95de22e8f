// SPDX-License-Identifier: MIT
/* Writes a capture: chunk headers from here, their packets straight from the rings. */
#include <stdlib.h>

#include "base/clock.h"
#include "codec/chunk.h"
#include "description.h"
#include "sink.h"
#include "stream.h"

#define BATCH_CHUNKS		128
/* Short enough that a caller who drains once a second gets one each time. */
#define CLOCK_INTERVAL_NS	(900 * NS_PER_MS)

struct pmupipe_stream {
	struct pmupipe_device *device;
	struct pmupipe_feeder feeder;
	struct pmupipe_compressor *compressor;	/* or NULL */
	pmupipe_ring_watcher *watch;		/* or NULL */
	void *watch_context;
	struct pmupipe_sink sink;
	struct pmupipe_description description;
	size_t described_bytes;		/* of the description, written so far */
	struct pmupipe_chunk_clock clock;
	bool finished;

	/* What the next write will take. */
	struct pmupipe_chunk_header headers[BATCH_CHUNKS];
	unsigned int nr_headers;
	struct iovec parts[2 * BATCH_CHUNKS + 1];
	unsigned int nr_parts;
};

/* The sink keeps a failure, so only the last flush of a call needs checking. */
static int flush(struct pmupipe_stream *stream)
{
	int err = pmupipe_sink_write(&stream->sink, stream->parts, stream->nr_parts);

	stream->nr_headers = 0;
	stream->nr_parts = 0;
	return err;
}

static void queue_bytes(struct pmupipe_stream *stream, const void *bytes, size_t length)
{
	if (length)
		stream->parts[stream->nr_parts++] = (struct iovec) { (void *)bytes, length };
}

/* @payload must stay as it is until the next flush. */
static void queue_chunk(struct pmupipe_stream *stream, struct pmupipe_chunk_header header,
			const void *payload)
{
	if (stream->nr_headers == BATCH_CHUNKS)
		flush(stream);

	pmupipe_chunk_seal(&header, payload);
	stream->headers[stream->nr_headers] = header;
	queue_bytes(stream, &stream->headers[stream->nr_headers++], sizeof(header));
	queue_bytes(stream, payload, header.length);
}

static void queue_description(struct pmupipe_stream *stream, size_t from)
{
	queue_bytes(stream, stream->description.chunks + from, stream->description.bytes - from);
	stream->described_bytes = stream->description.bytes;
}

static void queue_clock(struct pmupipe_stream *stream)
{
	const struct pmupipe_chunk_header header = {
		.type = PMUPIPE_CHUNK_CLOCK,
		.length = sizeof(stream->clock),
	};

	stream->clock.monotonic_ns = pmupipe_clock_ns(CLOCK_MONOTONIC);
	stream->clock.raw_ns = pmupipe_clock_ns(CLOCK_MONOTONIC_RAW);
	stream->clock.realtime_ns = pmupipe_clock_ns(CLOCK_REALTIME);
	queue_chunk(stream, header, &stream->clock);
}

void pmupipe_stream_add_ring(struct pmupipe_stream *stream, unsigned int cpu, uint64_t *position,
			     struct pmupipe_reader packets)
{
	struct pmupipe_chunk_header header = { .type = PMUPIPE_CHUNK_RING, .source = cpu };

	if (stream->watch && packets.size)
		stream->watch(stream->watch_context, cpu, packets);
	while ((header.length = pmupipe_chunk_share(packets))) {
		header.position = *position;
		if (stream->compressor)
			stream->compressor->add(stream->compressor, header,
						pmupipe_get(&packets, header.length));
		else
			queue_chunk(stream, header, pmupipe_get(&packets, header.length));
		*position += header.length;
	}
}

static void queue_compressed(struct pmupipe_stream *stream)
{
	struct iovec chunks = stream->compressor->take(stream->compressor);

	queue_bytes(stream, chunks.iov_base, chunks.iov_len);
}

int pmupipe_stream_drain(struct pmupipe_stream *stream)
{
	struct pmupipe_device *device = stream->device;
	unsigned int nr_rings = device && !device->overwrites ? device->nr_rings : 0, i;
	int err;

	if (stream->sink.err || stream->finished)
		return stream->sink.err ?: -ESHUTDOWN;
	err = device ? pmupipe_describe_events(&stream->description, device) : 0;
	if (err)
		return err;

	queue_description(stream, stream->described_bytes);
	if (!stream->clock.raw_ns ||
	    pmupipe_clock_ns(CLOCK_MONOTONIC_RAW) - stream->clock.raw_ns >= CLOCK_INTERVAL_NS)
		queue_clock(stream);
	for (i = 0; i < nr_rings; i++)
		pmupipe_stream_add_ring(stream, device->rings[i].cpu, &device->rings[i].tail,
					pmupipe_ring_peek(device, &device->rings[i]));
	if (stream->feeder.feed)
		stream->feeder.feed(stream->feeder.context, stream);
	if (stream->compressor)
		queue_compressed(stream);
	err = flush(stream);
	for (i = 0; i < nr_rings; i++)
		pmupipe_ring_release(&device->rings[i]);
	return err;
}

int pmupipe_stream_seal(struct pmupipe_stream *stream)
{
	struct pmupipe_chunk_header end = { .type = PMUPIPE_CHUNK_END };
	int err = pmupipe_stream_drain(stream);

	if (err)
		return err;

	/* A second copy, so that damage to the start of the file loses no names. */
	queue_description(stream, 0);
	queue_clock(stream);
	flush(stream);
	end.position = stream->sink.bytes;
	queue_chunk(stream, end, NULL);
	stream->finished = true;
	return flush(stream);
}

int pmupipe_stream_finish(struct pmupipe_stream *stream)
{
	int err = stream->device ? pmupipe_device_stop(stream->device) : 0;

	return err ?: pmupipe_stream_seal(stream);
}

int pmupipe_stream_append(struct pmupipe_stream *stream, const void *chunks, size_t bytes)
{
	struct pmupipe_chunk_header header;

	for (size_t at = 0; stream->compressor && at < bytes;
	     at += sizeof(header) + header.length) {
		memcpy(&header, chunks + at, sizeof(header));
		stream->compressor->add(stream->compressor, header, chunks + at + sizeof(header));
	}
	if (stream->compressor)
		queue_compressed(stream);
	else
		queue_bytes(stream, chunks, bytes);
	return flush(stream);
}

void pmupipe_stream_watch(struct pmupipe_stream *stream, pmupipe_ring_watcher *watch, void *context)
{
	stream->watch = watch;
	stream->watch_context = context;
}

int pmupipe_stream_note(struct pmupipe_stream *stream, const char *key, const char *value)
{
	if (stream->sink.err || stream->finished)
		return stream->sink.err ?: -ESHUTDOWN;
	return pmupipe_describe_note(&stream->description, key, value);
}

static int begin(struct pmupipe_stream *stream)
{
	bool has_states = stream->device ? stream->device->switch_flags & PMUPIPE_SWITCHES_STATES :
					   !!stream->feeder.feed;
	const struct pmupipe_file_header header = {
		.magic = PMUPIPE_FILE_MAGIC,
		.version = stream->compressor || has_states ? PMUPIPE_FILE_VERSION_LATEST :
							      PMUPIPE_FILE_VERSION,
	};
	int err;

	queue_bytes(stream, &header, sizeof(header));
	err = pmupipe_describe_software(&stream->description);
	if (!err && stream->device)
		err = pmupipe_describe_cores(&stream->description, stream->device);
	return err ?: flush(stream);
}

static int create(struct pmupipe_stream **result, struct pmupipe_device *device,
		  struct pmupipe_feeder feeder, int fd, unsigned int flags,
		  struct pmupipe_compressor *compressor)
{
	struct pmupipe_stream *stream;
	int err;

	*result = NULL;
	if (flags & ~PMUPIPE_STREAM_IO_URING)
		return -EOPNOTSUPP;
	stream = calloc(1, sizeof(*stream));
	if (!stream)
		return -ENOMEM;

	stream->device = device;
	stream->feeder = feeder;
	stream->compressor = compressor;
	pmupipe_sink_init(&stream->sink, fd, flags & PMUPIPE_STREAM_IO_URING);
	err = begin(stream);
	if (err)
		pmupipe_stream_close(stream);
	else
		*result = stream;
	return err;
}

int pmupipe_stream_begin(struct pmupipe_stream **result, struct pmupipe_device *device, int fd,
			 unsigned int flags, struct pmupipe_compressor *compressor)
{
	return create(result, device, (struct pmupipe_feeder) {}, fd, flags, compressor);
}

int pmupipe_stream_begin_fed(struct pmupipe_stream **result, struct pmupipe_feeder feeder, int fd,
			     unsigned int flags, struct pmupipe_compressor *compressor)
{
	return create(result, NULL, feeder, fd, flags, compressor);
}

struct pmupipe_description *pmupipe_stream_description(struct pmupipe_stream *stream)
{
	return &stream->description;
}

int pmupipe_stream_open(struct pmupipe_stream **result, struct pmupipe_device *device, int fd,
			unsigned int flags)
{
	return pmupipe_stream_begin(result, device, fd, flags, NULL);
}

void pmupipe_stream_close(struct pmupipe_stream *stream)
{
	if (!stream)
		return;
	pmupipe_sink_exit(&stream->sink);
	free(stream->description.chunks);
	free(stream);
}

uint64_t pmupipe_stream_bytes(const struct pmupipe_stream *stream)
{
	return stream->sink.bytes;
}

unsigned int pmupipe_stream_flags(const struct pmupipe_stream *stream)
{
	return stream->sink.has_uring ? PMUPIPE_STREAM_IO_URING : 0;
}
