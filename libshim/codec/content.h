/* SPDX-License-Identifier: MIT */
/* Whether a client's packet holds a measurement, and of which kind. */
#ifndef PMUPIPE_CODEC_CONTENT_H
#define PMUPIPE_CODEC_CONTENT_H

#include "packet.h"

#define PMUPIPE_CONTENT_VALUES		(1U << 0)	/* of its own counters */
#define PMUPIPE_CONTENT_SPANS		(1U << 1)	/* or layers */
#define PMUPIPE_CONTENT_SPAN_COUNTS	(1U << 2)
#define PMUPIPE_CONTENT_DROPS		(1U << 3)

unsigned int pmupipe_content_of(struct pmupipe_packet packet);

#endif
