// SPDX-License-Identifier: MIT
#include "mux_times.h"

void pmupipe_mux_times_advance(struct pmupipe_mux_times *mux, uint64_t timestamp_ns)
{
	bool is_later = mux->until_ns && timestamp_ns > mux->until_ns;
	uint64_t time_ns = is_later ? timestamp_ns - mux->until_ns : 0;

	for (unsigned int i = 0; i < mux->nr; i++) {
		struct pmupipe_event_times *event = &mux->events[i];

		if (mux->stale) {
			event->counted_ns = 0;
			event->waiting_ns = 0;
		}
		if (event->mode == PMUPIPE_MUX_COUNTING)
			event->counted_ns += time_ns;
		else if (event->mode == PMUPIPE_MUX_WAITING)
			event->waiting_ns += time_ns;
	}
	mux->stale = false;
	mux->until_ns += time_ns;
}

static void set_modes(struct pmupipe_mux_times *mux, struct pmupipe_reader uids,
		      enum pmupipe_mux_mode mode)
{
	while (pmupipe_left(&uids)) {
		uint16_t uid = pmupipe_get_u16(&uids);
		unsigned int i = 0;

		while (i < mux->nr && mux->events[i].uid != uid)
			i++;
		/* No selection has more. */
		if (i == ARRAY_SIZE(mux->events))
			continue;
		if (i == mux->nr)
			mux->events[mux->nr++] = (struct pmupipe_event_times) { .uid = uid };
		mux->events[i].mode = mode;
	}
}

void pmupipe_mux_times_add_state(struct pmupipe_mux_times *mux, uint64_t timestamp_ns,
				 uint32_t reason, struct pmupipe_reader uids)
{
	if (reason == PMUPIPE_STATE_START) {
		mux->rotating = false;
		mux->nr = 0;
	}
	mux->rotating |= reason == PMUPIPE_STATE_TURN;
	pmupipe_mux_times_advance(mux, timestamp_ns);
	for (unsigned int i = 0; i < mux->nr; i++)
		mux->events[i].mode = PMUPIPE_MUX_OFF;
	set_modes(mux, uids, PMUPIPE_MUX_COUNTING);
}

void pmupipe_mux_times_add_waiting(struct pmupipe_mux_times *mux, struct pmupipe_reader uids)
{
	mux->rotating = true;
	set_modes(mux, uids, PMUPIPE_MUX_WAITING);
}
