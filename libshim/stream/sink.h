/* SPDX-License-Identifier: MIT */
/* Writes to a file, pipe or socket, with writev() or through io_uring. */
#ifndef PMUPIPE_STREAM_SINK_H
#define PMUPIPE_STREAM_SINK_H

#include <liburing.h>
#include <stdbool.h>
#include <stdint.h>

struct pmupipe_sink {
	int fd;
	int err;	/* the first failure, after which nothing is written */
	uint64_t bytes;
	bool has_uring;
	struct io_uring uring;
};

void pmupipe_sink_init(struct pmupipe_sink *sink, int fd, bool try_uring);
void pmupipe_sink_exit(struct pmupipe_sink *sink);
/* Returns when all is written. Uses up @parts. */
int pmupipe_sink_write(struct pmupipe_sink *sink, struct iovec *parts, unsigned int nr_parts);

#endif
