/* SPDX-License-Identifier: MIT */
/* How spans reach a profiler. */
#ifndef PMUPIPE_PROFILER_PROFILER_H
#define PMUPIPE_PROFILER_PROFILER_H

#include "codec/spans.h"
#include "paths.h"

struct pmupipe_kept_event {
	struct pmupipe_profiler_event public;
	struct pmupipe_kept_event *parent, *first_child, *last_child, *next_sibling;
	max_align_t states[];	/* of the instruments, one after another */
};

/* NULL if the profiler cannot keep it. */
struct pmupipe_kept_event *pmupipe_event_begin(struct pmupipe_profiler *profiler,
					       struct pmupipe_kept_event *enclosing,
					       const struct pmupipe_path *path, uint64_t guid);
/* Without @counted, the event gets none of the counts of @run. */
void pmupipe_event_end(struct pmupipe_kept_event *event, const struct pmupipe_span_run *run,
		       const struct pmupipe_event_list *counted);
void pmupipe_event_abandon(struct pmupipe_kept_event *event);

#endif
