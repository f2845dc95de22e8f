/* SPDX-License-Identifier: MIT */
/* The files that Arm NN writes: the packets of one direction, with no framing. */
#ifndef READ_PLAIN_STREAM_H
#define READ_PLAIN_STREAM_H

#include "description.h"

/*
 * Returns 1, and describes the stream as client 0, if @file is one. Returns 0
 * if it is not, and -1, with the reason, if it is one that cannot be read.
 */
int plain_stream_describe(struct description *description, struct chunk_reader *file,
			  struct pmupipe_error *error);

#endif
