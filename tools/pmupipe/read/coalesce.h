/* SPDX-License-Identifier: MIT */
/* Adds up samples in which nothing happens, for a reader that wants sums and surprises only. */
#ifndef READ_COALESCE_H
#define READ_COALESCE_H

#include "capture.h"

#define MAX_STRETCH	32

struct stretch {
	int pace_event;		/* whose count must stay within a factor of two; or NO_EVENT */
	uint64_t tolerance_ns;	/* a tick that is this late stands alone */
	uint64_t edges_ns[2];	/* no stretch has samples that start on both sides of these */
	struct pmupipe_pkt_wide_pair pairs[PMUPIPE_MAX_EVENTS];
};

/* If @item, the capture's latest, is a sample, makes it stand for the like ones that follow too. */
void stretch_extend(struct stretch *stretch, struct capture *capture, struct item *item);

#endif
