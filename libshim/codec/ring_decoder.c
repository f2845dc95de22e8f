// SPDX-License-Identifier: MIT
#include "ring_decoder.h"

static bool decode_sample(struct pmupipe_ring_decoder *decoder, struct pmupipe_ring_item *item)
{
	size_t pair_bytes = item->packet.type == PMUPIPE_PKT_SAMPLE ?
			    sizeof(struct pmupipe_pkt_pair) : sizeof(struct pmupipe_pkt_wide_pair);
	struct pmupipe_sample *sample = &item->sample;

	if (item->packet.body.failed || pmupipe_left(&item->packet.body) % pair_bytes ||
	    sample->timestamp_ns < decoder->since_ns)
		return false;

	sample->interval_ns = decoder->since_ns ? sample->timestamp_ns - decoder->since_ns : 0;
	sample->lost = decoder->lost;
	sample->missed = decoder->missed;
	decoder->since_ns = sample->timestamp_ns;
	decoder->lost = 0;
	decoder->missed = 0;
	return true;
}

static bool decode_gap(struct pmupipe_ring_decoder *decoder, struct pmupipe_ring_item *item)
{
	item->ticks = pmupipe_get_u64(&item->packet.body);
	item->why = pmupipe_get_u32(&item->packet.body);
	if (item->packet.body.failed)
		return false;

	*(item->why == PMUPIPE_GAP_LOST ? &decoder->lost : &decoder->missed) += item->ticks;
	return true;
}

static bool decode_state(struct pmupipe_ring_decoder *decoder, struct pmupipe_ring_item *item)
{
	struct pmupipe_reader *body = &item->packet.body;
	uint64_t period_ns = pmupipe_get_u64(body);

	item->generation = pmupipe_get_u32(body);
	item->why = pmupipe_get_u32(body);
	if (body->failed || pmupipe_left(body) % sizeof(uint16_t))
		return false;

	/* Unless the last sample before a CPU went offline was lost, that time is in none. */
	if (item->why == PMUPIPE_STATE_START || decoder->settled)
		decoder->since_ns = item->sample.timestamp_ns;
	decoder->settled = item->why == PMUPIPE_STATE_OFFLINE &&
			   decoder->since_ns == item->sample.timestamp_ns;
	decoder->period_ns = period_ns;
	return true;
}

void pmupipe_ring_decode(struct pmupipe_ring_decoder *decoder, struct pmupipe_ring_item *item)
{
	bool valid;

	switch (item->packet.type) {
	case PMUPIPE_PKT_SAMPLE:
	case PMUPIPE_PKT_WIDE_SAMPLE:
		item->kind = PMUPIPE_RING_SAMPLE;
		break;
	case PMUPIPE_PKT_GAP:
		item->kind = PMUPIPE_RING_GAP;
		break;
	case PMUPIPE_PKT_STATE:
		item->kind = PMUPIPE_RING_STATE;
		break;
	default:
		item->kind = PMUPIPE_RING_UNKNOWN;
		return;
	}

	item->sample.timestamp_ns = pmupipe_get_u64(&item->packet.body);
	if (item->kind == PMUPIPE_RING_SAMPLE)
		valid = decode_sample(decoder, item);
	else if (item->kind == PMUPIPE_RING_GAP)
		valid = decode_gap(decoder, item);
	else
		valid = decode_state(decoder, item);
	if (!valid)
		item->kind = PMUPIPE_RING_MALFORMED;
}
