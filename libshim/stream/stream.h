/* SPDX-License-Identifier: MIT */
#ifndef PMUPIPE_STREAM_STREAM_H
#define PMUPIPE_STREAM_STREAM_H

#include <pmupipe.h>
#include <sys/uio.h>

#include "codec/chunk.h"

/* Compresses the chunks of rings and clients, for which the library links nothing itself. */
struct pmupipe_compressor {
	void (*add)(struct pmupipe_compressor *compressor, struct pmupipe_chunk_header header,
		    const void *payload);
	/* Sealed chunks of all that was added since the last call, valid until the next add. */
	struct iovec (*take)(struct pmupipe_compressor *compressor);
};

/* pmupipe_stream_open(). @compressor may be NULL, and outlives the stream. */
int pmupipe_stream_begin(struct pmupipe_stream **stream, struct pmupipe_device *device, int fd,
			 unsigned int flags, struct pmupipe_compressor *compressor);

/* In place of a device: each drain calls @feed, which adds the rings. */
struct pmupipe_feeder {
	void (*feed)(void *context, struct pmupipe_stream *stream);
	void *context;
};

int pmupipe_stream_begin_fed(struct pmupipe_stream **stream, struct pmupipe_feeder feeder, int fd,
			     unsigned int flags, struct pmupipe_compressor *compressor);
/* Advances @position. @packets must stay as they are until the drain returns. */
void pmupipe_stream_add_ring(struct pmupipe_stream *stream, unsigned int cpu, uint64_t *position,
			     struct pmupipe_reader packets);
struct pmupipe_description *pmupipe_stream_description(struct pmupipe_stream *stream);

/* Shows the recorder each ring's packets before they are written. */
typedef void pmupipe_ring_watcher(void *context, unsigned int cpu, struct pmupipe_reader packets);
void pmupipe_stream_watch(struct pmupipe_stream *stream, pmupipe_ring_watcher *watch,
			  void *context);
/* For the recorder: writes sealed chunks from sources other than the device. */
int pmupipe_stream_append(struct pmupipe_stream *stream, const void *chunks, size_t bytes);
/* pmupipe_stream_finish(), but the device goes on. */
int pmupipe_stream_seal(struct pmupipe_stream *stream);

#endif
