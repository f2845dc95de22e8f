/* SPDX-License-Identifier: MIT */
/* Events as users write them: "cycles", "L1D_CACHE_REFILL:u", "r11". */
#ifndef PMUPIPE_DEVICE_EVENTS_H
#define PMUPIPE_DEVICE_EVENTS_H

#include <stdint.h>

#include "base/error.h"
#include "pmupipe_ioctl.h"

#define PMUPIPE_EVENT_NAME_BYTES	64

struct pmupipe_event {
	char name[PMUPIPE_EVENT_NAME_BYTES];	/* as written */
	uint32_t code;
	uint32_t fallback_code;	/* for cores without @code, or the same */
	uint32_t flags;		/* PMUPIPE_EVENT_EXCLUDE_* */
};

struct pmupipe_event_list {
	struct pmupipe_event events[PMUPIPE_MAX_EVENTS];
	unsigned int nr;
};

/* Takes events separated by commas. NULL or "" is an empty list. */
int pmupipe_event_list_parse(struct pmupipe_event_list *list, const char *text,
			     struct pmupipe_error *error);

#endif
