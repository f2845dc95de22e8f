/* SPDX-License-Identifier: MIT */
/* Writes the capture for one trigger. */
#ifndef RECORD_FLIGHT_SNAPSHOT_H
#define RECORD_FLIGHT_SNAPSHOT_H

#include <errno.h>

#include "history.h"
#include "record/recording.h"

struct snapshot {
	const struct trigger *trigger;
	struct window window;
	uint64_t max_bytes;
	uint64_t bytes;			/* once it is written, as are these */
	uint64_t overwritten_ns;	/* of the window, on the worst CPU */
	bool lacks_client_packets;
};

#define SNAPSHOT_TOO_LARGE	(-E2BIG)

/* The file appears whole or not at all. Returns 0 or a negative errno. */
int snapshot_write(struct snapshot *snapshot, struct recording *recording, struct history *history,
		   const char *path);

#endif
