/* SPDX-License-Identifier: MIT */
/* What a recording has come to: live on a terminal, and in a last line. */
#ifndef RECORD_PROGRESS_H
#define RECORD_PROGRESS_H

#include "record/server/connection.h"
#include "source.h"

struct progress {
	struct source *source;	/* or NULL */
	const struct pmupipe_stream *stream;
	uint64_t start_ns;
	uint64_t shown_ns;
	bool live;
};

void progress_start(struct progress *progress, struct source *source,
		    const struct pmupipe_stream *stream);
void progress_update(struct progress *progress);
/* Makes way for a message. */
void progress_clear(const struct progress *progress);
void progress_summarise(const struct progress *progress, const struct reception *clients,
			const char *output);

#endif
