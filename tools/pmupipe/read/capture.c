// SPDX-License-Identifier: MIT
/* Opens a capture, or one of Arm NN's files: the packets of one direction, with no framing. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "capture.h"
#include "codec/metadata.h"
#include "reader.h"
#include "util/scratch_file.h"

#define PATIENCE_NS	(500 * NS_PER_MS)

/* What a server sent has no magic, but opens with the ack. */
static bool find_servers_byte_order(struct pmupipe_reader *stream)
{
	for (int big_endian = 0; big_endian <= 1; big_endian++) {
		struct pmupipe_reader ahead = *stream;
		struct pmupipe_packet first;

		ahead.big_endian = big_endian;
		if (pmupipe_get_packet(&ahead, &first) && first.type == PMUPIPE_PKT_ACK &&
		    !first.body.size) {
			stream->big_endian = big_endian;
			return true;
		}
	}
	return false;
}

/* If the file is one, it becomes client 0. */
static int check_plain_stream(struct capture *capture, struct pmupipe_reader start,
			      struct pmupipe_error *error)
{
	struct pmupipe_metadata metadata = {};
	struct pmupipe_packet first;
	struct peer *peer;

	if (pmupipe_find_byte_order(&start)) {
		if (pmupipe_get_packet(&start, &first) &&
		    pmupipe_get_metadata(&first.body, &metadata) == -EPROTONOSUPPORT)
			return pmupipe_fail(error, -1,
					    "it has the pipe protocol's 2019 layout: record it again with Arm NN 20.08 or later");
	} else if (!find_servers_byte_order(&start)) {
		return 0;
	}
	peer = map_get(&capture->peers, 0, sizeof(*peer));
	peer->said.pid = metadata.pid;
	peer->said.flags = start.big_endian ? PMUPIPE_PEER_BIG_ENDIAN : 0;
	capture->description->is_plain_stream = true;
	return 0;
}

static int check_header(struct capture *capture, struct pmupipe_reader start,
			struct pmupipe_error *error)
{
	const struct pmupipe_file_header *header = (void *)pmupipe_get(&start, sizeof(*header));
	struct chunk first = capture_start(capture);
	uint64_t size = capture->size;
	bool has_chunk;

	capture->first_offset = sizeof(*header);
	if (header && !memcmp(header->magic, PMUPIPE_FILE_MAGIC, sizeof(header->magic))) {
		if (header->version <= PMUPIPE_FILE_VERSION_LATEST)
			return 0;
		return pmupipe_fail(error, -1,
				    "its format is version %u, and this release reads up to %u: upgrade pmupipe",
				    header->version, PMUPIPE_FILE_VERSION_LATEST);
	}

	/* A capture whose first bytes are damaged still has chunks near its start. */
	capture->description->is_damaged = true;
	capture->size = MIN(size, 4 * PMUPIPE_CHUNK_MAX_BYTES);
	has_chunk = chunk_next(capture, &first);
	capture->size = size;
	return has_chunk ? 0 :
	       pmupipe_fail(error, -1, "it is not a capture: make one with 'pmupipe record'");
}

static int check_start(struct capture *capture, struct pmupipe_error *error)
{
	struct buffer bytes = {};
	struct pmupipe_reader start;
	int err;

	if (!capture->size)
		return pmupipe_fail(error, -1, "it is empty: make one with 'pmupipe record'");
	capture_read_at(capture, &bytes, MIN(capture->size, PMUPIPE_CHUNK_MAX_BYTES), 0);
	start = (struct pmupipe_reader) { bytes.data, bytes.used };
	err = check_plain_stream(capture, start, error);
	if (!err && !capture->description->is_plain_stream)
		err = check_header(capture, start, error);
	free(bytes.data);
	return err;
}

struct capture *capture_open(int fd, struct description *description, struct pmupipe_error *error)
{
	struct capture *capture = zeroed(1, sizeof(*capture));
	off_t size = lseek(fd, 0, SEEK_END);

	*description = (struct description) { .whole_until_ns = UINT64_MAX };
	capture->description = description;
	capture->fd = fd;
	capture->size = size < 0 ? 0 : size;
	capture->event_by_uid = zeroed(NR_UIDS, sizeof(*capture->event_by_uid));
	if (check_start(capture, error)) {
		capture_close(capture, NULL);
		return NULL;
	}
	if (!description->is_plain_stream)
		capture_describe(capture);
	return capture;
}

/* The CPUs' chunks are read side by side, which a pipe does not allow. */
static int copy_to_file(int from, const char *path)
{
	int fd = open_scratch_file();
	char buffer[1 << 16];
	ssize_t length = 0;

	while (fd >= 0 && (length = read(from, buffer, sizeof(buffer))) > 0)
		if (write(fd, buffer, length) != length)
			break;
	if (length < 0)
		err(EXIT_FAILURE, "cannot read %s", path);
	if (fd < 0 || length)
		errx(EXIT_FAILURE, "cannot copy %s to a temporary file: " SCRATCH_ADVICE, path);
	close(from);
	return fd;
}

struct capture *capture_open_path(const char *path, struct description *description,
				  bool may_show_progress)
{
	int fd = strcmp(path, "-") != 0 ? open(path, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
	struct pmupipe_error error;
	struct capture *capture;
	struct stat file;

	if (fd < 0 || fstat(fd, &file))
		err(EXIT_FAILURE, "cannot open %s", path);
	if (!S_ISREG(file.st_mode) && !S_ISFIFO(file.st_mode) && !S_ISSOCK(file.st_mode))
		errx(EXIT_FAILURE, "cannot read %s: name a capture file, or a pipe", path);

	capture = capture_open(S_ISREG(file.st_mode) ? fd : copy_to_file(fd, path), description,
			       &error);
	if (!capture)
		errx(EXIT_FAILURE, "cannot read %s: %s", path, error.text);
	if (may_show_progress && isatty(STDERR_FILENO))
		capture->progress_due_ns = pmupipe_clock_ns(CLOCK_MONOTONIC) + PATIENCE_NS;
	return capture;
}

void capture_close(struct capture *capture, const char *path)
{
	struct description *description = capture->description;
	size_t i;

	if (path && description_is_truncated(description)) {
		fflush(stdout);
		warnx("%s is %s: every whole chunk was read, but totals may be short", path,
		      description->has_end ? "damaged" : "cut short");
	}
	for (i = 0; i < description->nr_notes; i++) {
		free(description->notes[i].key);
		free(description->notes[i].value);
	}
	for (i = 0; i < description->nr_cores; i++) {
		free(description->cores[i].pmu);
		free(description->cores[i].cpu_list);
	}
	for (i = 0; i < description->nr_all_events; i++)
		free(description->events[i].name);
	free(description->notes);
	free(description->cores);
	free(description->events);

	close(capture->fd);
	map_free(&capture->peers);
	names_free(&capture->names);
	chunk_scratch_free(&capture->scratch);
	free(capture->event_by_uid);
	free(capture);
}

bool is_capture_file(const char *path)
{
	struct description description;
	struct pmupipe_error error;
	struct capture *capture;
	const struct peer *peer;
	struct stat file;
	bool is_original;
	int fd;

	if (stat(path, &file) || !S_ISREG(file.st_mode))
		return false;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	capture = fd < 0 ? NULL : capture_open(fd, &description, &error);
	if (!capture)
		return false;
	peer = map_first(&capture->peers);
	is_original = !description.is_plain_stream || peer->said.pid;
	capture_close(capture, NULL);
	return is_original;
}
