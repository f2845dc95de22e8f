// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "record/capture_file.h"
#include "snapshot.h"
#include "stream/stream.h"
#include "window.h"

struct writer {
	struct snapshot *snapshot;
	struct pmupipe_stream *stream;
	struct symbolizer *symbolizer;
	struct spool spool;
	struct buffer window;
	bool compresses;
};

/* What is to be compressed shows its size only when it has been written. */
static int write_spool(struct writer *writer)
{
	size_t bytes = writer->compresses ? 0 : writer->spool.filling.used;

	if (pmupipe_stream_bytes(writer->stream) + bytes > writer->snapshot->max_bytes)
		return SNAPSHOT_TOO_LARGE;
	return spool_write(&writer->spool, writer->stream);
}

static int write_ring(void *context, unsigned int cpu, struct pmupipe_reader packets)
{
	struct pmupipe_chunk_header header = { .type = PMUPIPE_CHUNK_RING, .source = cpu };
	struct writer *writer = context;
	struct snapshot *snapshot = writer->snapshot;
	uint64_t overwritten_ns = ring_window_cut(&writer->window, packets, snapshot->window);

	snapshot->overwritten_ns = MAX(snapshot->overwritten_ns, overwritten_ns);
	packets = (struct pmupipe_reader) { writer->window.data, writer->window.used };
	symbolizer_scan(writer->symbolizer, cpu, packets);
	while ((header.length = pmupipe_chunk_share(packets))) {
		header.position = packets.at;
		spool_add(&writer->spool, header, pmupipe_get(&packets, header.length));
	}
	return write_spool(writer);
}

static int write_chunks(struct snapshot *snapshot, struct recording *recording,
			struct history *history, struct pmupipe_stream *stream)
{
	struct writer writer = {
		snapshot, stream, recording->symbolizer, .compresses = recording->compressor,
	};
	int err, names_err;

	symbolizer_restart(recording->symbolizer);
	spool_init(&writer.spool);
	server_lock(&recording->server);
	server_catch_up(&recording->server);
	snapshot->lacks_client_packets = history->crowded_until_ns > snapshot->window.from_ns;
	history_write(history, &recording->server, &writer.spool, snapshot->window);
	server_unlock(&recording->server);

	err = write_spool(&writer);
	if (!err && recording->source)
		err = recording->source->ops->copy_rings(recording->source, write_ring, &writer);
	/* Even after a failure, or these addresses would be named in the next capture. */
	names_err = symbolizer_write(recording->symbolizer, stream, true);
	spool_free(&writer.spool);
	free(writer.window.data);
	return err ?: names_err;
}

static int write_capture(struct snapshot *snapshot, struct recording *recording,
			 struct history *history, int fd)
{
	char *note = trigger_to_note(snapshot->trigger);
	struct pmupipe_stream *stream;
	int err;

	err = recording_open_stream(recording, &stream, fd, 0);
	if (!err)
		recording_note_processes(recording, stream);
	err = err ?: workload_note(&recording->workload, stream) ?:
	      pmupipe_stream_note(stream, TRIGGER_NOTE, note) ?:
	      write_chunks(snapshot, recording, history, stream) ?: pmupipe_stream_seal(stream);
	snapshot->bytes = stream ? pmupipe_stream_bytes(stream) : 0;
	pmupipe_stream_close(stream);
	free(note);
	return err ?: snapshot->bytes > snapshot->max_bytes ? SNAPSHOT_TOO_LARGE : 0;
}

int snapshot_write(struct snapshot *snapshot, struct recording *recording, struct history *history,
		   const char *path)
{
	char *unfinished = format("%s.part", path);
	int fd = open(unfinished, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, CAPTURE_MODE);
	int err = fd < 0 ? -errno : write_capture(snapshot, recording, history, fd);

	if (fd >= 0)
		capture_file_give_to_caller(fd);
	/* The incident may be the first sign of a crash. */
	if (!err && fdatasync(fd))
		err = -errno;
	if (fd >= 0 && (close(fd) || (!err && rename(unfinished, path))))
		err = err ?: -errno;
	if (fd >= 0 && err)
		unlink(unfinished);
	free(unfinished);
	return err;
}
