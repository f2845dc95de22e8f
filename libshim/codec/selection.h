/* SPDX-License-Identifier: MIT */
/* The periodic selection, which a server sends and a client echoes. */
#ifndef PMUPIPE_CODEC_SELECTION_H
#define PMUPIPE_CODEC_SELECTION_H

#include "packet.h"

static inline void pmupipe_put_selection(struct pmupipe_writer *writer, uint32_t period_us,
					 const uint16_t *uids, size_t nr_uids)
{
	size_t body = pmupipe_begin_packet(writer, PMUPIPE_PKT_SELECTION);

	pmupipe_put_u32(writer, period_us);
	if (nr_uids)
		pmupipe_put(writer, uids, nr_uids * sizeof(*uids));
	pmupipe_end_packet(writer, body);
}

/* The period in microseconds. A body too short for one says 0, with no uids. */
static inline uint32_t pmupipe_get_selection_period(struct pmupipe_reader *body)
{
	return pmupipe_get_u32(body);
}

/* The uids follow the period. An odd last byte is ignored. */
static inline bool pmupipe_get_selected_uid(struct pmupipe_reader *body, uint16_t *uid)
{
	*uid = pmupipe_get_u16(body);
	return !body->failed;
}

#endif
