/* SPDX-License-Identifier: MIT */
/* Writes groups of timeline messages, and keeps the structure for later activations. */
#ifndef PMUPIPE_PRODUCER_TIMELINE_WRITER_H
#define PMUPIPE_PRODUCER_TIMELINE_WRITER_H

#include <pmupipe.h>

#include "codec/timeline.h"

struct pmupipe_kept;

/* Under the service's lock. */
struct pmupipe_timeline {
	bool active;		/* also read atomically, without the lock */
	uint64_t first_guid;	/* dynamic GUIDs below this are older than the activation */
	struct pmupipe_kept *oldest;
	struct pmupipe_kept *newest;
	/* What must still be sent before anything else, in this order. */
	bool owes_directory;
	bool owes_labels;
	struct pmupipe_kept *owed;
};

/* Messages that are sent whole or not at all. */
struct pmupipe_group {
	const struct pmupipe_message *messages;
	size_t count;
	uint64_t owner;		/* if not 0, the group is structure */
	bool tags_process;	/* it ends with the owner's processId, as of when it is sent */
	/* If set, a GUID that this activation must have seen for the group to be sent. */
	const uint64_t *subject;
};

/* Returns 1, or 0 if the group was left out. A failure counts as a drop. */
int pmupipe_timeline_write(struct pmupipe_service *service, const struct pmupipe_group *group);

/* These need the lock. -EMSGSIZE: no buffer can hold the timeline's directory. */
int pmupipe_timeline_activate(struct pmupipe_service *service);
void pmupipe_timeline_deactivate(struct pmupipe_service *service);
/* Tells the source whether the timeline is active. */
void pmupipe_timeline_tell_source(struct pmupipe_service *service);
/* Sends what is owed. -ENOBUFS: not all of it. */
int pmupipe_timeline_catch_up(struct pmupipe_service *service);
/* The timeline must be active. A failure does not count as a drop. */
int pmupipe_timeline_append(struct pmupipe_service *service,
			    const struct pmupipe_message *messages, size_t count);
int pmupipe_timeline_write_directory(struct pmupipe_service *service);
void pmupipe_timeline_clear(struct pmupipe_timeline *timeline);

#endif
