// SPDX-License-Identifier: MIT
#include <errno.h>
#include <poll.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/signals.h"
#include "sink.h"

/* For each page that it copies, Linux 6.12 first touches all that follow in the same write. */
#define MAX_WRITE_BYTES	((size_t)64 << 10)

/* Submits the one prepared request, and returns its result. */
static int run_request(struct io_uring *uring)
{
	struct io_uring_cqe *completion;
	int result;

	/* A signal may end the wait, but the request still reads our memory. */
	while (io_uring_peek_cqe(uring, &completion)) {
		result = io_uring_submit_and_wait(uring, 1);
		if (result < 0 && result != -EINTR && result != -EAGAIN)
			return result;
	}
	result = completion->res;
	io_uring_cqe_seen(uring, completion);
	return result;
}

void pmupipe_sink_init(struct pmupipe_sink *sink, int fd, bool try_uring)
{
	*sink = (struct pmupipe_sink) { .fd = fd };
	if (!try_uring || io_uring_queue_init(1, &sink->uring, 0))
		return;

	/* A filter may allow the set-up and still forbid requests. */
	io_uring_prep_nop(io_uring_get_sqe(&sink->uring));
	sink->has_uring = !run_request(&sink->uring);
	if (!sink->has_uring)
		io_uring_queue_exit(&sink->uring);
}

void pmupipe_sink_exit(struct pmupipe_sink *sink)
{
	if (sink->has_uring)
		io_uring_queue_exit(&sink->uring);
}

/*
 * io_uring leaves the file's position behind if a write fails half way, or if it
 * completes later, as on 9p. A pipe has no position, and -1 says just that.
 */
static ssize_t write_by_uring(struct pmupipe_sink *sink, const struct iovec *parts,
			      unsigned int nr_parts)
{
	off_t position = lseek(sink->fd, 0, SEEK_CUR);
	ssize_t written;

	io_uring_prep_writev(io_uring_get_sqe(&sink->uring), sink->fd, parts, nr_parts, position);
	written = run_request(&sink->uring);
	if (position >= 0 && written > 0)
		lseek(sink->fd, position + written, SEEK_SET);
	return written;
}

static ssize_t write_some(struct pmupipe_sink *sink, const struct iovec *parts,
			  unsigned int nr_parts)
{
	ssize_t written;

	if (sink->has_uring)
		return write_by_uring(sink, parts, nr_parts);
	written = writev(sink->fd, parts, (int)nr_parts);
	return written < 0 ? -errno : written;
}

static ssize_t write_start(struct pmupipe_sink *sink, struct iovec *parts, unsigned int nr_parts)
{
	size_t left = MAX_WRITE_BYTES, whole;
	struct iovec *last = parts;
	ssize_t written;

	for (; last + 1 < parts + nr_parts && last->iov_len < left; last++)
		left -= last->iov_len;
	whole = last->iov_len;
	last->iov_len = MIN(whole, left);
	written = write_some(sink, parts, last - parts + 1);
	last->iov_len = whole;
	return written;
}

static int write_all(struct pmupipe_sink *sink, struct iovec *parts, unsigned int nr_parts)
{
	struct pollfd writable = { .fd = sink->fd, .events = POLLOUT };

	while (nr_parts) {
		ssize_t written = write_start(sink, parts, nr_parts);

		if (written == -EAGAIN)
			poll(&writable, 1, -1);
		if (written == -EAGAIN || written == -EINTR)
			continue;
		if (written <= 0)
			return (int)written ?: -EIO;

		sink->bytes += written;
		for (; nr_parts && (size_t)written >= parts->iov_len; nr_parts--, parts++)
			written -= (ssize_t)parts->iov_len;
		if (nr_parts) {
			parts->iov_base = (char *)parts->iov_base + written;
			parts->iov_len -= written;
		}
	}
	return 0;
}

int pmupipe_sink_write(struct pmupipe_sink *sink, struct iovec *parts, unsigned int nr_parts)
{
	sigset_t saved;

	if (sink->err || !nr_parts)
		return sink->err;

	pmupipe_hold_write_signals(&saved);
	sink->err = write_all(sink, parts, nr_parts);
	pmupipe_drop_write_signals(&saved, sink->err);
	return sink->err;
}
