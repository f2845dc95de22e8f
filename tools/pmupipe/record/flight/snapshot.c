// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "device/flight.h"
#include "record/output.h"
#include "ring_window.h"
#include "snapshot.h"
#include "stream/stream.h"

static int write_spool(const struct snapshot *snapshot, struct spool *spool,
		       struct pmupipe_stream *stream)
{
	if (pmupipe_stream_bytes(stream) + spool->filling.used > snapshot->max_bytes)
		return SNAPSHOT_TOO_LARGE;
	return spool_write(spool, stream);
}

static void add_ring_chunks(struct spool *spool, unsigned int cpu, const struct buffer *window)
{
	struct pmupipe_chunk_header header = { .type = PMUPIPE_CHUNK_RING, .source = cpu };
	struct pmupipe_reader packets = { window->data, window->used };

	while ((header.length = pmupipe_chunk_share(packets))) {
		header.position = packets.at;
		spool_add(spool, header, pmupipe_get(&packets, header.length));
	}
}

static int write_rings(struct snapshot *snapshot, const struct pmupipe_device *device,
		       struct spool *spool, struct pmupipe_stream *stream)
{
	uint8_t *copy = checked(malloc(device->ring_bytes));
	struct buffer window = {};
	int err = 0;

	for (unsigned int i = 0; !err && i < device->nr_rings; i++) {
		struct pmupipe_reader packets = pmupipe_ring_copy(device, &device->rings[i], copy);
		uint64_t overwritten_ns = ring_window_cut(&window, packets, snapshot->window);

		snapshot->overwritten_ns = MAX(snapshot->overwritten_ns, overwritten_ns);
		add_ring_chunks(spool, device->rings[i].cpu, &window);
		err = write_spool(snapshot, spool, stream);
	}
	free(window.data);
	free(copy);
	return err;
}

static int write_chunks(struct snapshot *snapshot, struct recording *recording,
			struct history *history, struct pmupipe_stream *stream)
{
	struct spool spool;
	int err;

	spool_init(&spool);
	server_lock(&recording->server);
	server_read_spans(&recording->server);
	snapshot->lacks_client_packets = history->crowded_until_ns > snapshot->window.from_ns;
	history_write(history, &recording->server, &spool, snapshot->window);
	server_unlock(&recording->server);

	err = write_spool(snapshot, &spool, stream);
	if (!err && recording->device)
		err = write_rings(snapshot, recording->device, &spool, stream);
	spool_free(&spool);
	return err;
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
