/* SPDX-License-Identifier: MIT */
/* For how long each event of one ring has counted, and waited, since the last sample. */
#ifndef PMUPIPE_CODEC_MUX_TIMES_H
#define PMUPIPE_CODEC_MUX_TIMES_H

#include "packet.h"
#include "pmupipe_ioctl.h"

enum pmupipe_mux_mode {
	PMUPIPE_MUX_OFF,	/* lost, offline, or between two turns */
	PMUPIPE_MUX_COUNTING,
	PMUPIPE_MUX_WAITING,
};

struct pmupipe_event_times {
	uint64_t counted_ns;
	uint64_t waiting_ns;
	enum pmupipe_mux_mode mode;
	uint16_t uid;
};

/* Starts as all zero. */
struct pmupipe_mux_times {
	bool rotating;		/* an event has waited since sampling began */
	bool stale;		/* the times are those of the last sample */
	uint64_t until_ns;	/* how far the times reach; 0 if unknown */
	unsigned int nr;
	struct pmupipe_event_times events[PMUPIPE_MAX_EVENTS];
};

void pmupipe_mux_times_advance(struct pmupipe_mux_times *mux, uint64_t timestamp_ns);
void pmupipe_mux_times_add_state(struct pmupipe_mux_times *mux, uint64_t timestamp_ns,
				 uint32_t reason, struct pmupipe_reader uids);
void pmupipe_mux_times_add_waiting(struct pmupipe_mux_times *mux, struct pmupipe_reader uids);

/* The times stay readable until they next advance, from zero. */
static inline void pmupipe_mux_times_restart(struct pmupipe_mux_times *mux, uint64_t timestamp_ns)
{
	mux->stale = true;
	mux->until_ns = timestamp_ns;
}

#endif
