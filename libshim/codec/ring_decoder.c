// SPDX-License-Identifier: MIT
#include "ring_decoder.h"
#include "shares.h"

/* Checks the pairs that remain, which cover the time since the last sample. */
static inline bool decode_interval(struct pmupipe_ring_decoder *decoder,
				   struct pmupipe_ring_item *item)
{
	size_t left = pmupipe_left(&item->packet.body);
	/* Two constants, to save a division. */
	size_t rest = pmupipe_is_wide(&item->packet) ? left % sizeof(struct pmupipe_pkt_wide_pair) :
						       left % sizeof(struct pmupipe_pkt_pair);
	struct pmupipe_sample *sample = &item->sample;

	sample->interval_ns = decoder->since_ns ? sample->timestamp_ns - decoder->since_ns : 0;
	if (decoder->mux.rotating) {
		pmupipe_mux_times_advance(&decoder->mux, sample->timestamp_ns);
		item->mux = &decoder->mux;
	}
	return !item->packet.body.failed && !rest && sample->timestamp_ns >= decoder->since_ns;
}

void pmupipe_ring_skip_to(struct pmupipe_ring_decoder *decoder, uint64_t timestamp_ns)
{
	decoder->since_ns = timestamp_ns;
	pmupipe_mux_times_restart(&decoder->mux, timestamp_ns);
}

static bool decode_sample(struct pmupipe_ring_decoder *decoder, struct pmupipe_ring_item *item)
{
	struct pmupipe_sample *sample = &item->sample;

	if (!decode_interval(decoder, item))
		return false;

	sample->lost = decoder->lost;
	sample->missed = decoder->missed;
	pmupipe_ring_skip_to(decoder, sample->timestamp_ns);
	decoder->lost = 0;
	decoder->missed = 0;
	return true;
}

static bool decode_ip(struct pmupipe_ring_decoder *decoder, struct pmupipe_ring_item *item)
{
	item->has_ip = true;
	item->ip = pmupipe_get_u64(&item->packet.body);
	item->stack = (struct pmupipe_reader) { item->packet.body.data };
	return decode_sample(decoder, item);
}

static bool decode_stack(struct pmupipe_ring_decoder *decoder, struct pmupipe_ring_item *item)
{
	item->has_ip = true;
	item->ip = pmupipe_get_u64(&item->packet.body);
	item->stack = (struct pmupipe_reader) { .size = pmupipe_get_u16(&item->packet.body) };
	item->stack.data = pmupipe_get(&item->packet.body, item->stack.size);
	return decode_sample(decoder, item);
}

static bool decode_gap(struct pmupipe_ring_decoder *decoder, struct pmupipe_ring_item *item)
{
	item->ticks = pmupipe_get_u64(&item->packet.body);
	item->why = pmupipe_get_u32(&item->packet.body);
	if (item->packet.body.failed)
		return false;

	if (item->why != PMUPIPE_GAP_IDLE)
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
	if (item->why == PMUPIPE_STATE_START || item->why == PMUPIPE_STATE_MARK || decoder->settled)
		pmupipe_ring_skip_to(decoder, item->sample.timestamp_ns);
	pmupipe_mux_times_add_state(&decoder->mux, item->sample.timestamp_ns, item->why, *body);
	decoder->settled = item->why == PMUPIPE_STATE_OFFLINE &&
			   decoder->since_ns == item->sample.timestamp_ns;
	decoder->period_ns = period_ns;
	return true;
}

static bool decode_waiting(struct pmupipe_ring_decoder *decoder, struct pmupipe_ring_item *item)
{
	if (item->packet.body.failed || pmupipe_left(&item->packet.body) % sizeof(uint16_t))
		return false;
	pmupipe_mux_times_add_waiting(&decoder->mux, item->packet.body);
	return true;
}

static bool decode_shares(struct pmupipe_ring_decoder *decoder, struct pmupipe_ring_item *item)
{
	return !item->packet.body.failed &&
	       !(pmupipe_left(&item->packet.body) % sizeof(struct pmupipe_pkt_pair));
}

static bool decode_switch(struct pmupipe_ring_decoder *decoder, struct pmupipe_ring_item *item)
{
	item->pid = pmupipe_get_u32(&item->packet.body);
	item->tid = pmupipe_get_u32(&item->packet.body);
	item->migrations = pmupipe_get_u32(&item->packet.body);
	item->prev_state = pmupipe_get_u16(&item->packet.body);
	item->has_run_delay = item->packet.type >= PMUPIPE_PKT_SCHED;
	item->run_delay = item->has_run_delay ? pmupipe_get_u32(&item->packet.body) : 0;
	return decode_interval(decoder, item);
}

static bool decode_faults(struct pmupipe_ring_decoder *decoder, struct pmupipe_ring_item *item)
{
	item->minor_faults = pmupipe_get_u64(&item->packet.body);
	item->major_faults = pmupipe_get_u64(&item->packet.body);
	return !item->packet.body.failed;
}

static bool decode_switch_gap(struct pmupipe_ring_decoder *decoder, struct pmupipe_ring_item *item)
{
	item->lost_records = pmupipe_get_u64(&item->packet.body);
	return !item->packet.body.failed;
}

static bool decode_task(struct pmupipe_ring_decoder *decoder, struct pmupipe_ring_item *item)
{
	const size_t start = offsetof(struct pmupipe_pkt_task, pid);
	const void *fields = pmupipe_get(&item->packet.body, sizeof(item->task) - start);

	if (!fields)
		return false;
	memcpy((char *)&item->task + start, fields, sizeof(item->task) - start);
	item->task.comm[sizeof(item->task.comm) - 1] = '\0';
	item->cgroup_id = pmupipe_left(&item->packet.body) < sizeof(item->cgroup_id) ? 0 :
			  pmupipe_get_u64(&item->packet.body);
	return pmupipe_id_is_task(item->task.pid) && pmupipe_id_is_task(item->task.tid);
}

/* The most frequent first. */
static const struct {
	uint32_t type;
	enum pmupipe_ring_item_kind kind;
	bool (*decode)(struct pmupipe_ring_decoder *decoder, struct pmupipe_ring_item *item);
} packets[] = {
	{ PMUPIPE_PKT_SAMPLE, PMUPIPE_RING_SAMPLE, decode_sample },
	{ PMUPIPE_PKT_IP, PMUPIPE_RING_SAMPLE, decode_ip },
	{ PMUPIPE_PKT_SCHED, PMUPIPE_RING_SWITCH, decode_switch },
	{ PMUPIPE_PKT_STACK, PMUPIPE_RING_SAMPLE, decode_stack },
	{ PMUPIPE_PKT_SWITCH, PMUPIPE_RING_SWITCH, decode_switch },
	{ PMUPIPE_PKT_TASK, PMUPIPE_RING_TASK, decode_task },
	{ PMUPIPE_PKT_GAP, PMUPIPE_RING_GAP, decode_gap },
	{ PMUPIPE_PKT_STATE, PMUPIPE_RING_STATE, decode_state },
	{ PMUPIPE_PKT_WAITING, PMUPIPE_RING_WAITING, decode_waiting },
	{ PMUPIPE_PKT_WIDE_SAMPLE, PMUPIPE_RING_SAMPLE, decode_sample },
	{ PMUPIPE_PKT_WIDE_SWITCH, PMUPIPE_RING_SWITCH, decode_switch },
	{ PMUPIPE_PKT_FAULTS, PMUPIPE_RING_FAULTS, decode_faults },
	{ PMUPIPE_PKT_WIDE_IP, PMUPIPE_RING_SAMPLE, decode_ip },
	{ PMUPIPE_PKT_WIDE_STACK, PMUPIPE_RING_SAMPLE, decode_stack },
	{ PMUPIPE_PKT_WIDE_SCHED, PMUPIPE_RING_SWITCH, decode_switch },
	{ PMUPIPE_PKT_SWITCH_GAP, PMUPIPE_RING_SWITCH_GAP, decode_switch_gap },
	{ PMUPIPE_PKT_SHARES, PMUPIPE_RING_SHARES, decode_shares },
};

void pmupipe_ring_decode(struct pmupipe_ring_decoder *decoder, struct pmupipe_ring_item *item)
{
	item->mux = NULL;
	item->has_ip = false;
	/* Unrolled, the calls are direct. */
#pragma GCC unroll 32
	for (size_t i = 0; i < ARRAY_SIZE(packets); i++) {
		if (packets[i].type != item->packet.type)
			continue;
		item->sample.timestamp_ns = pmupipe_get_u64(&item->packet.body);
		item->kind = packets[i].decode(decoder, item) ? packets[i].kind :
								PMUPIPE_RING_MALFORMED;
		return;
	}
	item->kind = PMUPIPE_RING_UNKNOWN;
}
