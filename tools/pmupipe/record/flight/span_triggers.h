/* SPDX-License-Identifier: MIT */
/* Looks through a client's spans as they arrive, for slow ones and for pmupipe_trigger(). */
#ifndef RECORD_FLIGHT_SPAN_TRIGGERS_H
#define RECORD_FLIGHT_SPAN_TRIGGERS_H

#include "conditions.h"

struct lookout {
	const struct conditions *conditions;
	/* Takes over @trigger. */
	void (*notice)(void *context, struct trigger trigger);
	void *context;
};

/* Starts as all zero. */
struct span_watch {
	void *threads;	/* by ring */
	void *limits;	/* by path */
	void *watched;	/* by span_key(): those with a limit that are detached, or have fired */
	size_t nr_watched;
};

/* @body is that of PMUPIPE_PKT_SPANS. @may_go_on: those that it has as open may yet end. */
void span_watch_add(struct span_watch *watch, const struct lookout *lookout,
		    struct pmupipe_reader body, bool may_go_on);
/* Looks at the open spans that are on no stack, and so in no packet of late. */
void span_watch_check(struct span_watch *watch, const struct lookout *lookout, uint64_t now_ns);
void span_watch_free(struct span_watch *watch);

#endif
