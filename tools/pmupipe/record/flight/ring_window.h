/* SPDX-License-Identifier: MIT */
/* Cuts a window out of one CPU's packets, such that it needs nothing from before. */
#ifndef RECORD_FLIGHT_RING_WINDOW_H
#define RECORD_FLIGHT_RING_WINDOW_H

#include "util/buffer.h"
#include "window.h"

/* Fills @out from a copy of a ring. Returns how much of the window was overwritten. */
uint64_t ring_window_cut(struct buffer *out, struct pmupipe_reader packets, struct window window);

#endif
