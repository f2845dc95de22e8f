/* SPDX-License-Identifier: MIT */
/* A source's capture, written to memory and read from there at once. */
#ifndef COMMANDS_LIVE_H
#define COMMANDS_LIVE_H

#include "model/model.h"
#include "record/symbols/symbolizer.h"

struct live {
	struct source *source;	/* or NULL */
	struct pmupipe_stream *stream;
	struct symbolizer *symbolizer;	/* NULL without program counters */
	struct model *model;
};

/* Takes over @source. The model has the events that are selected by now. @metrics may be NULL. */
void live_open(struct live *live, struct source *source, const struct metric_options *metrics);
/* Adds to the model what the source has now, and whatever else was written to the stream. */
void live_read(struct live *live);
void live_close(struct live *live);

#endif
