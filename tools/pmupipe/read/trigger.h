/* SPDX-License-Identifier: MIT */
/* Why a flight recorder wrote a capture, as kept in a note. */
#ifndef READ_TRIGGER_H
#define READ_TRIGGER_H

#include "description.h"

#define TRIGGER_NOTE	"trigger"
#define NO_CPU		(-1)

struct trigger {
	char *cause;		/* signal, call, span, counters or late_tick */
	char *text;		/* valid UTF-8, as is @cause */
	uint64_t start_ns;	/* raw: when the incident began, as far as is known */
	uint64_t timestamp_ns;	/* and when it was noticed */
	int cpu;		/* of a tick, or NO_CPU */
	uint32_t tid;		/* of a span or a call, or 0 */
};

char *trigger_to_note(const struct trigger *trigger);
/* All zero, and false, if the capture has no sound note of one. */
bool trigger_load(struct trigger *trigger, const struct description *description);
/* Leaves it all zero. */
void trigger_free(struct trigger *trigger);

#endif
