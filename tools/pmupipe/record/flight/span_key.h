/* SPDX-License-Identifier: MIT */
#ifndef RECORD_FLIGHT_SPAN_KEY_H
#define RECORD_FLIGHT_SPAN_KEY_H

#include <stdint.h>

/* Tells a client's runs apart. A path has 18 bits, and the rest of a start spans 19 hours. */
static inline uint64_t span_key(uint32_t path, uint64_t start_ns)
{
	return start_ns << 18 ^ path;
}

#endif
