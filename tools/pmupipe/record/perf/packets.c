// SPDX-License-Identifier: MIT
#include "codec/shares.h"
#include "packets.h"

/* Of a LEB128. */
#define MAX_ADDRESS_BYTES	10
#define MAX_PACKET_BYTES	(sizeof(struct pmupipe_pkt_task) + \
				 PMUPIPE_MAX_STACK_DEPTH * MAX_ADDRESS_BYTES + \
				 PMUPIPE_MAX_EVENTS * sizeof(struct pmupipe_pkt_wide_pair))

/* Above these bits, a return address may be signed. */
#define USER_ADDRESS_MASK	((UINT64_C(1) << 48) - 1)
/* Rounded up to a word and less one, a return address of x86 falls in its call. */
#define RETURN_ROUNDING		3

/* Returns room for any packet, which begins like a sample. */
static void *begin_packet(struct packets *packets, uint32_t type, uint64_t time_ns)
{
	struct pmupipe_pkt_sample *packet = (void *)buffer_end(&packets->bytes, MAX_PACKET_BYTES);

	packet->header.type = type;
	packet->timestamp_ns = time_ns;
	return packet;
}

static void end_packet(struct packets *packets, void *packet, const void *end)
{
	size_t bytes = (const uint8_t *)end - (uint8_t *)packet;

	((struct pmupipe_pkt_header *)packet)->length = bytes - sizeof(struct pmupipe_pkt_header);
	packets->bytes.used += bytes;
}

static uint16_t uid_of(const struct batch *batch, unsigned int event)
{
	return event * batch->plan->machine->nr_cpus + batch->events->cpu;
}

/* Ends the packet, whose pairs come @at. It becomes of @wide_type if need be. */
static void end_with_pairs(struct packets *packets, const struct batch *batch, void *packet,
			   uint8_t *at, uint32_t wide_type)
{
	unsigned int nr = batch->plan->events.nr;
	size_t pair_bytes = sizeof(struct pmupipe_pkt_pair);
	uint64_t all = 0;

	for (unsigned int i = 0; i < nr; i++)
		all |= packets->since_sample[i];
	if (all > UINT32_MAX) {
		((struct pmupipe_pkt_header *)packet)->type = wide_type;
		pair_bytes = sizeof(struct pmupipe_pkt_wide_pair);
	}
	/* A narrow pair is the beginning of a wide one. */
	for (unsigned int i = 0; i < nr; i++) {
		*(struct pmupipe_pkt_wide_pair *)at = (struct pmupipe_pkt_wide_pair) {
			uid_of(batch, i), packets->since_sample[i],
		};
		at += batch->events->present >> i & 1 ? pair_bytes : 0;
	}
	end_packet(packets, packet, at);
}

static void put_task(struct packets *packets, const struct batch *batch, struct perf_task *task,
		     uint64_t time_ns)
{
	struct pmupipe_pkt_task *packet = begin_packet(packets, PMUPIPE_PKT_TASK, time_ns);
	const uint64_t no_cgroup = 0;

	memcpy(&packet->pid, &task->description.pid,
	       sizeof(*packet) - offsetof(struct pmupipe_pkt_task, pid));
	end_packet(packets, packet, mempcpy(packet + 1, &no_cgroup, sizeof(no_cgroup)));
	batch_account(batch, task)->version = task->version;
}

void packets_put_task(struct packets *packets, const struct batch *batch, struct perf_task *task)
{
	put_task(packets, batch, task, batch->start_ns);
}

static void put_switch(struct packets *packets, const struct batch *batch,
		       const struct perf_slice *slice)
{
	struct perf_task *task = slice->next;
	struct pmupipe_pkt_switch *packet;

	if (task && batch_account(batch, task)->version != task->version)
		put_task(packets, batch, task, slice->end_ns);
	packet = begin_packet(packets, PMUPIPE_PKT_SWITCH, slice->end_ns);
	packet->pid = task ? task->description.pid : slice->next_id;
	packet->tid = slice->next_id;
	packet->migrations = 0;
	packet->departure = slice->departure;
	end_with_pairs(packets, batch, packet, (uint8_t *)(packet + 1), PMUPIPE_PKT_WIDE_SWITCH);
	packets->has_task = task;
}

void packets_put_state(struct packets *packets, const struct batch *batch,
		       enum pmupipe_state_reason reason)
{
	struct pmupipe_pkt_state *packet =
		begin_packet(packets, PMUPIPE_PKT_STATE, batch->start_ns);
	uint8_t *at = (uint8_t *)(packet + 1);

	packet->period_ns = batch->plan->period_ns;
	packet->generation = 1;
	packet->reason = reason;
	for (unsigned int i = 0; reason == PMUPIPE_STATE_START && i < batch->plan->events.nr; i++)
		if (batch->events->present >> i & 1)
			at = mempcpy(at, &(uint16_t) { uid_of(batch, i) }, sizeof(uint16_t));
	end_packet(packets, packet, at);
	if (reason == PMUPIPE_STATE_START && batch->plan->has_switches)
		put_switch(packets, batch, &(struct perf_slice) {
			batch->start_ns, .next_id = batch->id, batch->task,
		});
}

void packets_put_shares(struct packets *packets, const struct batch *batch, const double *shares)
{
	struct pmupipe_pkt_sample *packet = begin_packet(packets, PMUPIPE_PKT_SHARES,
							 batch->start_ns);
	struct pmupipe_pkt_pair *pair = (void *)(packet + 1);

	for (unsigned int i = 0; i < batch->plan->events.nr; i++)
		*pair++ = (struct pmupipe_pkt_pair) {
			uid_of(batch, i), (uint32_t)(shares[i] * PMUPIPE_WHOLE_SHARE),
		};
	end_packet(packets, packet, pair);
	packets->is_multiplexed = true;
}

/* As a distance in words of four bytes. */
static uint8_t *put_address(uint8_t *at, uint64_t address, uint64_t *last)
{
	int64_t distance = (int64_t)((address & ~UINT64_C(3)) - *last) / 4;
	uint64_t zigzag = (uint64_t)distance << 1 ^ (uint64_t)(distance >> 63);

	for (; zigzag > 0x7f; zigzag >>= 7)
		*at++ = zigzag | 0x80;
	*at = zigzag;
	*last = address & ~UINT64_C(3);
	return at + 1;
}

/* perf's chain has a mark, the program counter of user space, and the return addresses. */
static uint8_t *put_stack(uint8_t *at, const struct batch *batch, const struct sample_record *tick)
{
	const struct group_values *values = values_of(tick);
	const uint64_t *chain = batch->plan->ticks_have_counts ? values->counts + values->nr :
								 tick->rest;
	uint64_t last = pmupipe_ip_is_kernel(tick->ip) ? 0 : tick->ip & ~UINT64_C(3);
	const uint64_t *registers = chain + 1 + *chain;
	size_t nr = MIN(*chain, PMUPIPE_MAX_STACK_DEPTH);

	if (nr < 2)
		return at;
	at = put_address(at, chain[2], &last);
	/* Without a link register, an address within the function itself names no caller. */
	at = put_address(at, USER_REGISTERS && *registers ? registers[1] & USER_ADDRESS_MASK :
							    chain[2] + 4, &last);
	for (size_t i = 3; i <= nr; i++)
		at = put_address(at, chain[i] + RETURN_ROUNDING, &last);
	return at;
}

static void put_sample(struct packets *packets, const struct batch *batch,
		       const struct perf_slice *slice)
{
	struct pmupipe_pkt_stack *packet = begin_packet(packets, PMUPIPE_PKT_SAMPLE, slice->end_ns);
	uint32_t wide_type = PMUPIPE_PKT_WIDE_SAMPLE;
	uint8_t *at = (uint8_t *)&packet->ip;

	if (slice->end == END_TICK && batch->plan->has_ips) {
		packet->header.type = PMUPIPE_PKT_IP;
		wide_type = PMUPIPE_PKT_WIDE_IP;
		packet->ip = slice->tick ? slice->tick->ip : PMUPIPE_IP_HIDDEN_KERNEL;
		at = (uint8_t *)&packet->stack_bytes;
	}
	if (slice->tick && batch->plan->has_stacks) {
		packet->header.type = PMUPIPE_PKT_STACK;
		wide_type = PMUPIPE_PKT_WIDE_STACK;
		at = put_stack((uint8_t *)(packet + 1), batch, slice->tick);
		packet->stack_bytes = at - (uint8_t *)(packet + 1);
	}
	end_with_pairs(packets, batch, packet, at, wide_type);
	for (unsigned int i = 0; i < batch->plan->events.nr; i++)
		packets->since_sample[i] = 0;
	packets->stats.samples++;
}

/* The usual tick: it has an address and no stack, and all of its counts are narrow. */
static void put_plain_ticks(struct packets *packets, const struct batch *batch,
			    const struct perf_slice *slice)
{
	const struct group *group = &batch->events->groups[1];
	const struct sample_record *tick = slice->tick;
	size_t first = 0, nr = 0, bytes;
	uint16_t uids[MAX_COLUMNS];
	uint8_t *at;

	for (size_t i = group->nr_members; i--;)
		if (is_event_column(group->columns[i]))
			first = i;
	for (; first && first + nr < group->nr_members; nr++)
		uids[nr] = uid_of(batch, group->columns[first + nr] - FIRST_EVENT_COLUMN);
	bytes = sizeof(struct pmupipe_pkt_ip) + nr * sizeof(struct pmupipe_pkt_pair);
	at = buffer_end(&packets->bytes, slice->nr_ticks * bytes);
	packets->bytes.used += slice->nr_ticks * bytes;
	packets->stats.samples += slice->nr_ticks;

	for (uint64_t left = slice->nr_ticks; left--; at += bytes) {
		const uint64_t *before = values_of(tick)->counts + first, *now;
		struct pmupipe_pkt_pair *pairs = (void *)(at + sizeof(struct pmupipe_pkt_ip));

		tick = next_sample(tick);
		now = values_of(tick)->counts + first;
		*(struct pmupipe_pkt_ip *)at = (struct pmupipe_pkt_ip) {
			{ PMUPIPE_PKT_IP, bytes - sizeof(struct pmupipe_pkt_header) },
			tick->id.time_ns, tick->ip,
		};
#pragma GCC unroll 4
		for (size_t i = 0; i < nr; i++)
			pairs[i] = (struct pmupipe_pkt_pair) { uids[i], now[i] - before[i] };
	}
}

/* Each gets what it counted since the one before, as far as the slice has been given that much. */
static void put_ticks(struct packets *packets, const struct batch *batch,
		      const struct perf_slice *slice)
{
	const struct group *group = &batch->events->groups[1];
	const struct sample_record *tick = slice->tick, *last = slice->last_tick;
	bool is_plain = batch->plan->has_ips && !batch->plan->has_stacks;
	uint64_t left[MAX_COLUMNS];

	memcpy(left, slice->counts, plan_columns(batch->plan) * sizeof(*left));
	for (size_t i = 0; i < group->nr_members; i++)
		if (is_event_column(group->columns[i]))
			is_plain &= left[group->columns[i]] <= UINT32_MAX &&
				    left[group->columns[i]] ==
				    values_of(last)->counts[i] - values_of(tick)->counts[i];
	if (is_plain) {
		put_plain_ticks(packets, batch, slice);
		return;
	}
	while (tick != last) {
		const uint64_t *before = values_of(tick)->counts;

		tick = next_sample(tick);
		for (size_t i = 0; i < group->nr_members; i++) {
			unsigned int column = group->columns[i];
			uint64_t count = values_of(tick)->counts[i] - before[i];

			if (!is_event_column(column))
				continue;
			count = tick == last ? left[column] : MIN(count, left[column]);
			packets->since_sample[column - FIRST_EVENT_COLUMN] = count;
			left[column] -= count;
		}
		put_sample(packets, batch, &(struct perf_slice) { tick->id.time_ns, .tick = tick });
	}
}

static void put_faults(struct packets *packets, const struct perf_slice *slice)
{
	struct pmupipe_pkt_faults *packet =
		begin_packet(packets, PMUPIPE_PKT_FAULTS, slice->end_ns);

	packet->minor = slice->counts[COLUMN_MINOR_FAULTS];
	packet->major = slice->major_faults;
	end_packet(packets, packet, packet + 1);
}

static void put_gap(struct packets *packets, const struct perf_slice *slice,
		    enum pmupipe_gap_cause cause)
{
	struct pmupipe_pkt_gap *packet = begin_packet(packets, PMUPIPE_PKT_GAP, slice->end_ns);

	packet->ticks = slice->nr_missing;
	packet->cause = cause;
	end_packet(packets, packet, packet + 1);
	*(cause == PMUPIPE_GAP_LOST ? &packets->stats.lost : &packets->stats.missed) +=
		slice->nr_missing;
	packets->stats.throttled += cause == PMUPIPE_GAP_THROTTLED ? slice->nr_missing : 0;
}

/* perf does not say which of the records were ticks, and which switches. */
static void put_loss(struct packets *packets, const struct batch *batch,
		     const struct perf_slice *slice)
{
	struct pmupipe_pkt_switch_gap *packet;

	put_gap(packets, slice, PMUPIPE_GAP_LOST);
	if (!batch->plan->has_switches)
		return;
	packet = begin_packet(packets, PMUPIPE_PKT_SWITCH_GAP, slice->end_ns);
	packet->records = slice->nr_missing;
	end_packet(packets, packet, packet + 1);
}

void packets_put_batch(struct packets *packets, const struct batch *batch)
{
	unsigned int nr_events = batch->plan->events.nr;

	for_each_slice(slice, batch) {
		if (slice->end == END_TICKS) {
			put_ticks(packets, batch, slice);
			continue;
		}
		for (unsigned int i = 0; i < nr_events; i++)
			packets->since_sample[i] += slice->counts[FIRST_EVENT_COLUMN + i];
		if (packets->has_task && slice->counts[COLUMN_MINOR_FAULTS] | slice->major_faults)
			put_faults(packets, slice);

		if (slice->end == END_TICK || slice->end == END_BATCH)
			put_sample(packets, batch, slice);
		else if (slice->end == END_SWITCH)
			put_switch(packets, batch, slice);
		else if (slice->end == END_LOST)
			put_loss(packets, batch, slice);
		else
			put_gap(packets, slice, PMUPIPE_GAP_THROTTLED);
	}
}
