/* SPDX-License-Identifier: MIT */
/* Looks through a client's spans as they arrive, for slow ones and for pmupipe_trigger(). */
#ifndef RECORD_FLIGHT_SPAN_TRIGGERS_H
#define RECORD_FLIGHT_SPAN_TRIGGERS_H

#include "conditions.h"
#include "util/map.h"

struct lookout {
	const struct conditions *conditions;
	/* Takes over @trigger. */
	void (*notice)(void *context, struct trigger trigger);
	void *context;
};

/* Starts as all zero. */
struct span_triggers {
	struct map threads;	/* by ring */
	struct map limits;	/* by path */
	struct map watched;	/* by span_key(): with a limit, and detached or fired */
};

/* @body is that of PMUPIPE_PKT_SPANS. @may_go_on: those that it has as open may yet end. */
void span_triggers_add(struct span_triggers *triggers, const struct lookout *lookout,
		       struct pmupipe_reader body, bool may_go_on);
/* Looks at the open spans that are on no stack, and so in no packet of late. */
void span_triggers_check(struct span_triggers *triggers, const struct lookout *lookout,
			 uint64_t now_ns);
void span_triggers_free(struct span_triggers *triggers);

#endif
