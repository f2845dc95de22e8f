/* SPDX-License-Identifier: MIT */
/* Follows the packets of one CPU's ring, to tell what each sample covers. */
#ifndef PMUPIPE_CODEC_RING_DECODER_H
#define PMUPIPE_CODEC_RING_DECODER_H

#include <pmupipe.h>

#include "mux_times.h"
#include "packet.h"

/* All zero at the start, and again after a part of the ring went missing. */
struct pmupipe_ring_decoder {
	uint64_t since_ns;	/* where the next sample starts; 0 if unknown */
	uint64_t period_ns;
	uint64_t lost;		/* gaps that wait for their sample */
	uint64_t missed;
	bool settled;		/* nothing is being counted, and nothing is owed */
	struct pmupipe_mux_times mux;
};

enum pmupipe_ring_item_kind {
	PMUPIPE_RING_UNKNOWN,
	PMUPIPE_RING_MALFORMED,
	PMUPIPE_RING_SAMPLE,
	PMUPIPE_RING_GAP,
	PMUPIPE_RING_STATE,
	PMUPIPE_RING_SWITCH,
	PMUPIPE_RING_SWITCH_GAP,
	PMUPIPE_RING_TASK,
	PMUPIPE_RING_WAITING,
	PMUPIPE_RING_FAULTS,
	PMUPIPE_RING_SHARES,
};

struct pmupipe_ring_item {
	/*
	 * A switch has the timestamp and the interval since the last sample; the other
	 * kinds only the timestamp. The CPU is the caller's to set.
	 */
	struct pmupipe_sample sample;
	/* Its body is left at the pairs of a sample or a switch, or at a list of uids. */
	struct pmupipe_packet packet;
	enum pmupipe_ring_item_kind kind;
	/* Of a sample or a switch on a CPU whose events take turns, or else NULL. */
	const struct pmupipe_mux_times *mux;
	uint32_t why;		/* a gap's cause, or a state's reason */
	uint32_t generation;
	uint64_t ticks;
	uint64_t lost_records;	/* of a switch gap */
	uint32_t pid;		/* of a switch, as are the next three */
	uint32_t tid;
	uint32_t migrations;
	uint16_t prev_state;
	bool has_run_delay;
	uint32_t run_delay;
	bool has_ip;		/* of a sample, as are the next two */
	uint64_t ip;
	struct pmupipe_reader stack;	/* for pmupipe_get_stack(); empty if there is none */
	uint64_t minor_faults;
	uint64_t major_faults;
	uint64_t cgroup_id;	/* of a task; 0 if it is not known */
	struct pmupipe_pkt_task task;	/* without header and timestamp; comm is terminated */
};

/* Fills in the rest of @item from its packet. */
void pmupipe_ring_decode(struct pmupipe_ring_decoder *decoder, struct pmupipe_ring_item *item);
/* For a caller that has itself read the samples up to then, with no other packet among them. */
void pmupipe_ring_skip_to(struct pmupipe_ring_decoder *decoder, uint64_t timestamp_ns);

/*
 * Fills in the addresses of the stack of a sample at @ip, and returns how many there are.
 * For a return address it gives that of the call, which may be its function's last instruction.
 */
static inline size_t pmupipe_get_stack(struct pmupipe_reader stack, uint64_t ip,
				       uint64_t addresses[PMUPIPE_MAX_STACK_DEPTH])
{
	const uint8_t *at = stack.data, *end = at + stack.size;
	uint64_t address = pmupipe_ip_is_kernel(ip) ? 0 : ip & ~UINT64_C(3);
	size_t nr = 0;

	while (at < end && nr < PMUPIPE_MAX_STACK_DEPTH) {
		uint64_t zigzag = *at & 0x7f;

		for (unsigned int shift = 7; *at++ & 0x80 && at < end; shift += 7)
			zigzag |= (uint64_t)(*at & 0x7f) << (shift & 63);
		address += (zigzag >> 1 ^ -(zigzag & 1)) << 2;
		addresses[nr] = nr ? address - 4 : address;
		nr++;
	}
	return nr;
}

#endif
