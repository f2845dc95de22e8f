/* SPDX-License-Identifier: MIT */
/* The captures of a flight recorder on disk: their names, and the limits on them. */
#ifndef RECORD_FLIGHT_ARCHIVE_H
#define RECORD_FLIGHT_ARCHIVE_H

#include "options.h"

struct archive {
	char *directory;	/* with its slash, or empty */
	char *stem;
};

/* For -o DIRECTORY/STEM.pmu. Ends the program if no capture could be written there. */
void archive_open(struct archive *archive, const char *output);
/* How large another capture may be. Those of earlier runs count, and those removed do not. */
uint64_t archive_room(const struct archive *archive, const struct flight_options *options);
/* For a trigger at that time of the raw clock. */
char *archive_name(const struct archive *archive, uint64_t timestamp_ns);
void archive_free(struct archive *archive);

#endif
