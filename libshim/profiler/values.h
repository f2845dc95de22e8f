/* SPDX-License-Identifier: MIT */
/* The packet of an amount that a span has handled. */
#ifndef PMUPIPE_PROFILER_VALUES_H
#define PMUPIPE_PROFILER_VALUES_H

#include "span.h"

struct value_packet {
	struct pmupipe_pkt_header header;
	struct pmupipe_span_value value;
};

static inline bool is_too_long(const struct pmupipe_name *unit)
{
	return pmupipe_name_text(unit)[PMUPIPE_MAX_UNIT_BYTES];
}

static __always_inline void fill_value(struct value_packet *packet, uint32_t path,
				       uint64_t start_ns, struct pmupipe_span_amount amount)
{
	packet->header = (struct pmupipe_pkt_header) {
		PMUPIPE_PKT_SPAN_VALUE, sizeof(packet->value),
	};
	packet->value.start_ns = start_ns;
	packet->value.amount = amount.amount;
	packet->value.path = path;
	memcpy(packet->value.unit, amount.unit, sizeof(packet->value.unit));
}

#endif
