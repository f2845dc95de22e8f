// SPDX-License-Identifier: MIT
#include "content.h"
#include "spans.h"
#include "timeline.h"

static unsigned int content_of_spans(struct pmupipe_reader *body)
{
	struct pmupipe_packet packet;
	struct pmupipe_span_run run;
	unsigned int content;

	pmupipe_get(body, 2 * sizeof(uint32_t));
	content = pmupipe_get_u64(body) ? PMUPIPE_CONTENT_DROPS : 0;
	while (!(content & PMUPIPE_CONTENT_SPAN_COUNTS) && pmupipe_get_packet(body, &packet)) {
		if (packet.type == PMUPIPE_PKT_SPAN_OPEN)
			content |= PMUPIPE_CONTENT_SPANS;
		if (packet.type == PMUPIPE_PKT_SPAN_RUN && pmupipe_get_span_run(&packet.body, &run))
			content |= PMUPIPE_CONTENT_SPANS |
				   (run.counted ? PMUPIPE_CONTENT_SPAN_COUNTS : 0);
	}
	return content;
}

/* Only an event has a thread id, so up to the first one its size does not matter. */
static unsigned int content_of_timeline(struct pmupipe_reader *body)
{
	struct pmupipe_message message;

	while (pmupipe_get_message(body, PMUPIPE_THREAD_ID_BYTES, &message))
		if (message.kind == PMUPIPE_MSG_EVENT)
			return PMUPIPE_CONTENT_SPANS;
	return 0;
}

unsigned int pmupipe_content_of(struct pmupipe_packet packet)
{
	switch (packet.type) {
	case PMUPIPE_PKT_SAMPLE:
		return packet.body.size > sizeof(uint64_t) ? PMUPIPE_CONTENT_VALUES : 0;
	case PMUPIPE_PKT_PRE_JOB:
	case PMUPIPE_PKT_POST_JOB:
		return PMUPIPE_CONTENT_VALUES;
	case PMUPIPE_PKT_TIMELINE:
		return content_of_timeline(&packet.body);
	case PMUPIPE_PKT_SPANS:
		return content_of_spans(&packet.body);
	case PMUPIPE_PKT_DROPS:
		return pmupipe_get_u64(&packet.body) ? PMUPIPE_CONTENT_DROPS : 0;
	default:
		return 0;
	}
}
