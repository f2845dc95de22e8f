/* SPDX-License-Identifier: MIT */
#ifndef RECORD_FLIGHT_WINDOW_H
#define RECORD_FLIGHT_WINDOW_H

#include <stdint.h>

/* What a capture is to cover, on the raw clock. */
struct window {
	uint64_t from_ns;
	uint64_t to_ns;
};

#endif
