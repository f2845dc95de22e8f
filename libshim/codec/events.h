/* SPDX-License-Identifier: MIT */
/* Events as users write them: "cycles", "L1D_CACHE_REFILL:u", "r11", "mine=r1b", and perf's. */
#ifndef PMUPIPE_CODEC_EVENTS_H
#define PMUPIPE_CODEC_EVENTS_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "pmupipe_ioctl.h"

#define PMUPIPE_EVENT_NAME_BYTES	64
/* With "=rffff:u", two braces and a comma. */
#define PMUPIPE_EVENT_TEXT_BYTES	(PMUPIPE_EVENT_NAME_BYTES + 11)

#define PMUPIPE_INST_RETIRED	0x08
#define PMUPIPE_CPU_CYCLES	0x11
#define PMUPIPE_STALL_BACKEND	0x24
#define PMUPIPE_STALL_SLOT_BACKEND	0x3d
#define PMUPIPE_STALL_SLOT	0x3f

struct pmupipe_event {
	char name[PMUPIPE_EVENT_NAME_BYTES];	/* as written */
	uint32_t code;
	uint32_t fallback_code;	/* for cores without @code, or the same */
	uint32_t flags;		/* PMUPIPE_EVENT_EXCLUDE_* */
	uint32_t group;		/* which pair of braces it is in, from 1; or 0 */
	uint32_t is_renamed;	/* it was written as NAME=EVENT */
	uint32_t is_raw;	/* it was written as a code */
};

struct pmupipe_event_list {
	struct pmupipe_event events[PMUPIPE_MAX_EVENTS];
	unsigned int nr;
};

/* Takes events separated by commas, and groups like "{a,b}:u". NULL or "" is an empty list. */
int pmupipe_event_list_parse(struct pmupipe_event_list *list, const char *text,
			     struct pmupipe_error *error);
/* Of the event that @text begins with. Between slashes, a comma is a part of it. */
size_t pmupipe_event_length(const char *text);
/* What follows the colon. Sets the flags. */
int pmupipe_event_parse_modifiers(struct pmupipe_event *event, const char *modifiers,
				  struct pmupipe_error *error);
/* Writes what would be parsed as @event, and returns its length. */
int pmupipe_event_spell(char *text, const struct pmupipe_event *event);
/* "", ":u" or ":k". */
const char *pmupipe_event_modifier(uint32_t flags);

#endif
