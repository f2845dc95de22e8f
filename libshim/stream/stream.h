/* SPDX-License-Identifier: MIT */
#ifndef PMUPIPE_STREAM_STREAM_H
#define PMUPIPE_STREAM_STREAM_H

#include <pmupipe.h>

/* For the recorder: writes sealed chunks from sources other than the device. */
int pmupipe_stream_append(struct pmupipe_stream *stream, const void *chunks, size_t bytes);
/* pmupipe_stream_finish(), but the device goes on. */
int pmupipe_stream_seal(struct pmupipe_stream *stream);

#endif
