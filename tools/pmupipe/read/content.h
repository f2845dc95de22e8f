/* SPDX-License-Identifier: MIT */
/* Whether a client's packet holds a measurement, and of which kind. */
#ifndef READ_CONTENT_H
#define READ_CONTENT_H

#include "codec/packet.h"

#define CONTENT_VALUES		(1U << 0)	/* of its own counters */
#define CONTENT_SPANS		(1U << 1)	/* or layers */
#define CONTENT_SPAN_COUNTS	(1U << 2)
#define CONTENT_DROPS		(1U << 3)

unsigned int content_of(struct pmupipe_packet packet);

#endif
