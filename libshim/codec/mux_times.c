// SPDX-License-Identifier: MIT
#include "mux_times.h"

void pmupipe_turns_advance(struct pmupipe_turns *turns, uint64_t timestamp_ns)
{
	bool is_later = turns->until_ns && timestamp_ns > turns->until_ns;
	uint64_t time_ns = is_later ? timestamp_ns - turns->until_ns : 0;

	for (unsigned int i = 0; i < turns->nr; i++) {
		struct pmupipe_turn_times *event = &turns->events[i];

		if (turns->stale) {
			event->counted_ns = 0;
			event->waiting_ns = 0;
		}
		if (event->mode == PMUPIPE_TURN_COUNTING)
			event->counted_ns += time_ns;
		else if (event->mode == PMUPIPE_TURN_WAITING)
			event->waiting_ns += time_ns;
	}
	turns->stale = false;
	turns->until_ns += time_ns;
}

static void set_modes(struct pmupipe_turns *turns, struct pmupipe_reader uids,
		      enum pmupipe_turn_mode mode)
{
	while (pmupipe_left(&uids)) {
		uint16_t uid = pmupipe_get_u16(&uids);
		unsigned int i = 0;

		while (i < turns->nr && turns->events[i].uid != uid)
			i++;
		/* No selection has more. */
		if (i == ARRAY_SIZE(turns->events))
			continue;
		if (i == turns->nr)
			turns->events[turns->nr++] = (struct pmupipe_turn_times) { .uid = uid };
		turns->events[i].mode = mode;
	}
}

void pmupipe_turns_add_state(struct pmupipe_turns *turns, uint64_t timestamp_ns, uint32_t reason,
			     struct pmupipe_reader uids)
{
	if (reason == PMUPIPE_STATE_START) {
		turns->rotating = false;
		turns->nr = 0;
	}
	turns->rotating |= reason == PMUPIPE_STATE_TURN;
	pmupipe_turns_advance(turns, timestamp_ns);
	for (unsigned int i = 0; i < turns->nr; i++)
		turns->events[i].mode = PMUPIPE_TURN_OFF;
	set_modes(turns, uids, PMUPIPE_TURN_COUNTING);
}

void pmupipe_turns_add_waiting(struct pmupipe_turns *turns, struct pmupipe_reader uids)
{
	turns->rotating = true;
	set_modes(turns, uids, PMUPIPE_TURN_WAITING);
}
