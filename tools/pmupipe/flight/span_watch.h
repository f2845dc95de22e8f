/* SPDX-License-Identifier: MIT */
/* Looks through a client's spans as they arrive, for slow ones and for pmupipe_trigger(). */
#ifndef FLIGHT_SPAN_WATCH_H
#define FLIGHT_SPAN_WATCH_H

#include "record/conditions.h"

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
};

/* @body is that of PMUPIPE_PKT_SPANS. */
void span_watch_add(struct span_watch *watch, const struct lookout *lookout,
		    struct pmupipe_reader body);
void span_watch_free(struct span_watch *watch);

#endif
