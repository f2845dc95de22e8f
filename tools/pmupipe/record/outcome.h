/* SPDX-License-Identifier: MIT */
/* What a recording has got from its clients, and how it ended: for the capture and the user. */
#ifndef RECORD_OUTCOME_H
#define RECORD_OUTCOME_H

#include "descendants.h"
#include "recording.h"
#include "util/map.h"

/* Starts as all zero. */
struct outcome {
	unsigned int content;	/* CONTENT_*, as far as it has been of interest */
	struct map clients;		/* by pid */
	const char *ended_by;
	struct descendants left_running;
};

/* Takes the clients' chunks on their way to the file. */
void outcome_add_chunks(struct outcome *outcome, const struct recording *recording,
			const struct buffer *chunks);
/* As soon as the recording is over: looks at who still runs. */
void outcome_settle(struct outcome *outcome, struct recording *recording);
/* After the last chunks. Returns 0 or a negative errno. */
int outcome_note(struct outcome *outcome, const struct recording *recording,
		 struct pmupipe_stream *stream);
/* Says so if nothing was counted. */
void outcome_warn(const struct outcome *outcome, const struct recording *recording);
void outcome_free(struct outcome *outcome);

#endif
