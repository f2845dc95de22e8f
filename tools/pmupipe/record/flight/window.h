/* SPDX-License-Identifier: MIT */
#ifndef RECORD_FLIGHT_WINDOW_H
#define RECORD_FLIGHT_WINDOW_H

#include "util/buffer.h"

/* What a capture is to cover, on the raw clock. */
struct window {
	uint64_t from_ns;
	uint64_t to_ns;
};

/* Cuts @window out of a copy of a ring, to stand alone. Returns how much was overwritten. */
uint64_t ring_window_cut(struct buffer *out, struct pmupipe_reader packets, struct window window);

#endif
