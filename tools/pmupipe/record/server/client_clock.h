/* SPDX-License-Identifier: MIT */
/*
 * No packet names a client's clock, and Arm NN's changed in 2022. By the right
 * clock, no timestamp arrives from the future, and some arrive almost at once.
 */
#ifndef RECORD_SERVER_CLIENT_CLOCK_H
#define RECORD_SERVER_CLIENT_CLOCK_H

#include <sys/param.h>

#include "base/clock.h"
#include "codec/chunk.h"

#define NR_KNOWN_CLOCKS		PMUPIPE_PEER_CLOCK_OTHER
/* Within this, the usual clock is as good as any. */
#define PROMPT_LAG_NS		((int64_t)NS_PER_MS / 2)
/* Arm NN sends a long inference's events only at its end, which is then recent. */
#define PLAUSIBLE_LAG_NS	(60 * (int64_t)NS_PER_S)

struct client_clock {
	bool observed;
	int64_t least_lag_ns[NR_KNOWN_CLOCKS];
};

/* @now was read after @timestamp_ns had arrived. */
static inline void client_clock_observe(struct client_clock *clock, uint64_t timestamp_ns,
					const struct pmupipe_chunk_clock *now)
{
	const uint64_t readings[NR_KNOWN_CLOCKS] = {
		now->raw_ns, now->monotonic_ns, now->realtime_ns,
	};

	for (int i = 0; i < NR_KNOWN_CLOCKS; i++) {
		int64_t lag_ns = (int64_t)(readings[i] - timestamp_ns);

		if (!clock->observed || lag_ns < clock->least_lag_ns[i])
			clock->least_lag_ns[i] = lag_ns;
	}
	clock->observed = true;
}

static inline void client_clock_judge(const struct client_clock *clock,
				      struct pmupipe_chunk_peer *peer)
{
	int64_t best_ns = PLAUSIBLE_LAG_NS;

	peer->clock = PMUPIPE_PEER_CLOCK_OTHER;
	for (int i = 0; i < NR_KNOWN_CLOCKS && best_ns > PROMPT_LAG_NS; i++) {
		int64_t lag_ns = clock->least_lag_ns[i];

		if (lag_ns >= 0 && lag_ns < best_ns - PROMPT_LAG_NS) {
			best_ns = lag_ns;
			peer->clock = i;
		}
	}
	peer->to_raw_ns = peer->clock == PMUPIPE_PEER_CLOCK_OTHER ?
			  clock->least_lag_ns[PMUPIPE_PEER_CLOCK_RAW] : 0;
}

#endif
