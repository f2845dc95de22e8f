/* SPDX-License-Identifier: MIT */
/* The clients' latest packets, in memory. All of it is under the server's lock. */
#ifndef RECORD_FLIGHT_HISTORY_H
#define RECORD_FLIGHT_HISTORY_H

#include <sys/queue.h>

#include "record/server/server.h"
#include "span_triggers.h"
#include "util/map.h"
#include "window.h"

struct history {
	struct recipient recipient;
	struct lookout lookout;
	uint64_t retention_ns;
	uint64_t keep_from_ns;		/* raw: age alone removes nothing later */
	uint64_t crowded_until_ns;	/* raw: up to when packets went for want of room */
	struct map clients;			/* by number */

	STAILQ_HEAD(, kept_packet) packets;
	size_t bytes;
};

void history_init(struct history *history, uint64_t retention_ns, struct lookout lookout);
/* Adds the clients' chunks for @window, and forgets what is older. */
void history_write(struct history *history, struct server *server, struct spool *spool,
		   struct window window);
void history_free(struct history *history);

#endif
