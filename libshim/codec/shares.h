/* SPDX-License-Identifier: MIT */
/* A packet that only the recorder puts into a CPU's ring: see Documentation/capture-format.md. */
#ifndef PMUPIPE_CODEC_SHARES_H
#define PMUPIPE_CODEC_SHARES_H

#include "packet.h"

/* Like a sample. Each pair says for what share of the time its event counts from now on. */
#define PMUPIPE_PKT_SHARES	PMUPIPE_PKT_TYPE(PMUPIPE_FAMILY_PRIVATE, 83)
#define PMUPIPE_WHOLE_SHARE	(1U << 30)

#endif
