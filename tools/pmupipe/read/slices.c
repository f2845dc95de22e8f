// SPDX-License-Identifier: MIT
/* Cuts what a CPU counted at every sample and every task switch, and says whose it is. */
#include "codec/shares.h"
#include "rings.h"

_Static_assert(!(PREV_STATE_EXITED - PMUPIPE_DEPARTURE_EXITED) && !(GAP_IDLE - PMUPIPE_GAP_IDLE) &&
	       !(TASK_COMM_LEN - PMUPIPE_COMM_BYTES) &&
	       !(RUN_DELAY_SHIFT - PMUPIPE_RUN_DELAY_SHIFT),
	       "these are passed on as they are");

static void set_owner(struct slice *slice, struct owner owner)
{
	slice->switched_in |= owner.kind != slice->owner.kind || owner.tid != slice->owner.tid;
	slice->owner = owner;
}

static struct owner owner_of(const struct pmupipe_ring_item *item)
{
	if (pmupipe_id_is_task(item->pid) && pmupipe_id_is_task(item->tid))
		return (struct owner) {
			OWNER_THREAD, item->pid, item->tid, item->migrations, item->run_delay,
			item->has_run_delay,
		};
	if (item->tid == PMUPIPE_ID_IDLE)
		return (struct owner) { OWNER_IDLE };
	return (struct owner) { item->tid == PMUPIPE_ID_FOREIGN ? OWNER_FOREIGN : OWNER_UNKNOWN };
}

static void set_dropped(struct ring *ring, bool is_dropped)
{
	for (size_t i = 0; i < ring->capture->description->nr_events; i++)
		ring->events[i].is_dropped = is_dropped;
}

void ring_forget(struct ring *ring)
{
	ring->decoder = (struct pmupipe_ring_decoder) {};
	ring->next.after_hole = true;
	set_owner(&ring->next, (struct owner) { OWNER_UNKNOWN });
	set_dropped(ring, false);
}

/* What has been gained since the last slice. It can only fall after a hole in the file. */
static uint64_t gain(uint64_t so_far, uint64_t *given, uint64_t most)
{
	uint64_t more = so_far - MIN(so_far, *given);

	*given = so_far;
	return MIN(more, most);
}

/*
 * Samples and switches alike say what was counted since the previous sample. Returns whether
 * the slice has any count.
 */
static inline __attribute__((always_inline))
bool read_counts(struct ring *ring, const struct pmupipe_ring_item *item, size_t nr_events,
		 size_t pair_bytes)
{
	uint64_t sample_ns = item->sample.interval_ns, any_count = 0;
	uint64_t slice_ns = ring->slice.end_ns - ring->slice.start_ns;
	struct event_count *samples = ring->sample.events, *slices = ring->slice.events;
	const struct pmupipe_reader *body = &item->packet.body;
	const struct capture *capture = ring->capture;
	struct ring_event *events = ring->events;
	unsigned int cpu = ring->slice.cpu;
	bool is_multiplexed = item->mux;

	/* The sample's events follow the slice's. */
	memset(slices, 0, 2 * nr_events * sizeof(*slices));
	/* The decoder has checked that whole pairs remain. */
	for (const uint8_t *at = body->data + body->at, *end = body->data + body->size; at < end;
	     at += pair_bytes) {
		const struct pmupipe_pkt_pair *pair = (const void *)at;
		uint64_t count = pair_bytes == sizeof(*pair) ? pair->delta :
				 ((const struct pmupipe_pkt_wide_pair *)at)->delta;
		int index = capture_event(capture, cpu, pair->uid);
		bool is_counted;

		if (index == NO_EVENT)
			continue;
		is_counted = !events[index].is_dropped && !is_multiplexed;
		samples[index].count = count;
		samples[index].counted_ns = is_counted ? sample_ns : 0;
		samples[index].is_present = true;
		count = gain(count, &events[index].count, UINT64_MAX);
		slices[index].count = count;
		slices[index].counted_ns = is_counted ? slice_ns : 0;
		slices[index].is_present = is_counted || count;
		any_count |= count;
	}
	return any_count;
}

static void read_times(struct ring *ring, const struct pmupipe_mux_times *mux)
{
	uint64_t slice_ns = ring->slice.end_ns - ring->slice.start_ns;

	for (const struct pmupipe_event_times *times = mux->events;
	     times < mux->events + mux->nr; times++) {
		int index = capture_event(ring->capture, ring->slice.cpu, times->uid);
		struct event_count *own;

		if (index == NO_EVENT)
			continue;
		ring->sample.events[index].counted_ns = times->counted_ns;
		ring->sample.events[index].waiting_ns = times->waiting_ns;
		own = &ring->slice.events[index];
		own->counted_ns = gain(times->counted_ns, &ring->events[index].counted_ns,
				       slice_ns);
		own->waiting_ns = gain(times->waiting_ns, &ring->events[index].waiting_ns,
				       slice_ns - own->counted_ns);
		own->is_present |= own->counted_ns != 0;
	}
}

/* perf tells only for what share of the time an event has waited, while the program ran. */
static void apply_shares(struct ring *ring, size_t nr_events)
{
	struct slice *slice = &ring->slice;
	uint64_t slice_ns = slice->end_ns - slice->start_ns;
	bool is_absent = ring->capture->description->is_of_program &&
			 slice->owner.kind == OWNER_FOREIGN;

	slice->is_multiplexed = true;
	ring->absent_ns += is_absent ? slice_ns : 0;
	for (size_t i = 0; i < nr_events; i++) {
		struct event_count *own = &slice->events[i], *sample = &ring->sample.events[i];
		double share = (double)ring->events[i].waiting_share / PMUPIPE_WHOLE_SHARE;

		own->waiting_ns = is_absent ? 0 : (uint64_t)(share * (double)own->counted_ns);
		own->counted_ns -= own->waiting_ns;
		own->is_present &= own->counted_ns || own->count;
		ring->events[i].waiting_ns += own->waiting_ns;
		sample->waiting_ns = MIN(ring->events[i].waiting_ns, sample->counted_ns);
		sample->counted_ns -= sample->waiting_ns;
	}
}

static void end_slice(struct ring *ring, const struct pmupipe_ring_item *item)
{
	struct slice *slice = &ring->slice, *next = &ring->next;
	size_t nr_events = ring->capture->description->nr_events;
	bool has_counts;

	*slice = *next;
	slice->end_ns = item->sample.timestamp_ns;
	slice->sample_start_ns = slice->end_ns - item->sample.interval_ns;
	slice->start_ns = MIN(MAX(slice->start_ns, slice->sample_start_ns), slice->end_ns);
	slice->is_multiplexed = item->mux;
	slice->nr_samples = 1;
	has_counts = pmupipe_is_wide(&item->packet) ?
		     read_counts(ring, item, nr_events, sizeof(struct pmupipe_pkt_wide_pair)) :
		     read_counts(ring, item, nr_events, sizeof(struct pmupipe_pkt_pair));
	ring->slice_is_due = has_counts || slice->start_ns != slice->end_ns;
	if (item->mux)
		read_times(ring, item->mux);
	else if (ring->has_shares)
		apply_shares(ring, nr_events);
	for (size_t i = 0; item->kind == PMUPIPE_RING_SAMPLE && i < nr_events; i++)
		memset(&ring->events[i], 0, offsetof(struct ring_event, is_dropped));
	if (ring->slice_is_due) {
		next->switched_in = false;
		next->prev_state = PREV_STATE_NONE;
		next->after_hole = false;
	}
	next->start_ns = slice->end_ns;
}

static void add_functions(struct ring *ring, const struct pmupipe_ring_item *item)
{
	struct description *description = ring->capture->description;
	struct sample *sample = &ring->sample;

	description->has_ips = true;
	description->has_stacks |= item->stack.size != 0;
	if (!ring->wants_functions || sample->owner.kind != OWNER_THREAD)
		return;
	sample->depth = names_of_stack(&ring->capture->names, &ring->names, sample->owner.pid, item,
				       ring->stack);
	sample->stack = ring->stack;
	sample->last_slice = &ring->slice;
	sample->in_kernel = pmupipe_ip_is_kernel(item->ip);
	sample->began_there = ring->stack[0] == ring->last_function && !ring->slice.switched_in &&
			      ring->slice.start_ns == sample->start_ns;
}

static void add_sample(struct ring *ring, const struct pmupipe_ring_item *item,
		       const struct coalescing *coalescing)
{
	const struct slice *slice = &ring->slice;
	struct capture *capture = ring->capture;
	struct sample *sample = &ring->sample;

	end_slice(ring, item);
	/* Field by field: a literal goes by way of the stack, which stalls the core. */
	sample->cpu = slice->cpu;
	sample->start_ns = slice->sample_start_ns;
	sample->end_ns = slice->end_ns;
	sample->period_ns = ring->decoder.period_ns;
	sample->lost = item->sample.lost;
	sample->missed = item->sample.missed;
	sample->owner = ring->next.owner;
	sample->is_multiplexed = slice->is_multiplexed;
	sample->nr_samples = 1;
	sample->depth = 0;
	sample->in_kernel = false;
	sample->began_there = false;
	sample->absent_ns = ring->absent_ns;
	ring->absent_ns = 0;
	ring->sample_is_due = true;
	if (item->has_ip)
		add_functions(ring, item);
	ring->last_function = ring->sample.depth ? ring->stack[0] : NULL;
	if (coalescing)
		ring_coalesce(ring, coalescing, &item->packet);
	for (size_t i = 0; capture->has_unverified_events && i < capture->description->nr_events;
	     i++)
		if (ring->sample.events[i].is_present)
			suspects_add(capture, i, ring->core_type, ring->sample.events[i].count);
}

static void add_switch(struct ring *ring, const struct pmupipe_ring_item *item)
{
	end_slice(ring, item);
	if (!ring->next.switched_in)
		ring->next.prev_state = item->prev_state <= PREV_STATE_EXITED ? item->prev_state :
										PREV_STATE_OTHER;
	set_owner(&ring->next, owner_of(item));
	ring->capture->description->has_switches = true;
	ring->capture->description->has_states |= item->has_run_delay;
}

static void add_notice(struct ring *ring, struct ring_notice notice)
{
	notice.timestamp_ns = ring->due_ns;
	buffer_add(&ring->notices, &notice, sizeof(notice));
}

static void add_gap(struct ring *ring, enum gap_cause cause, uint64_t count)
{
	add_notice(ring, (struct ring_notice) {
		.kind = NOTICE_GAP, .gap = { ring->next.cpu, ring->due_ns, cause, count },
	});
}

static void add_task(struct ring *ring, const struct pmupipe_ring_item *item)
{
	const struct pmupipe_pkt_task *packet = &item->task;
	struct task task = {
		ring->next.cpu, { packet->thread_birth_ns, packet->tid },
		{ packet->process_birth_ns, packet->pid },
		.cgroup = names_cgroup(&ring->capture->names, item->cgroup_id),
		.forked_ns = packet->reason == PMUPIPE_TASK_FORK ? ring->due_ns : 0,
	};

	if (pmupipe_id_is_task(packet->parent_pid))
		task.parent = (struct task_id) { packet->parent_birth_ns, packet->parent_pid };
	memcpy(task.comm, packet->comm, sizeof(task.comm));
	add_notice(ring, (struct ring_notice) { .kind = NOTICE_TASK, .task = task });
}

static void add_faults(struct ring *ring, const struct pmupipe_ring_item *item)
{
	const struct faults faults = {
		ring->next.cpu, ring->due_ns, ring->next.owner, item->minor_faults,
		item->major_faults,
	};

	ring->minor_faults += faults.minor;
	ring->major_faults += faults.major;
	add_notice(ring, (struct ring_notice) { .kind = NOTICE_FAULTS, .faults = faults });
}

static void add_shares(struct ring *ring, struct pmupipe_reader pairs)
{
	ring->has_shares = true;
	ring->capture->description->is_multiplexed = true;
	while (pmupipe_left(&pairs)) {
		int index = capture_event(ring->capture, ring->next.cpu, pmupipe_get_u16(&pairs));
		uint32_t share = pmupipe_get_u32(&pairs);

		if (index != NO_EVENT)
			ring->events[index].waiting_share = PMUPIPE_WHOLE_SHARE -
							    MIN(share, PMUPIPE_WHOLE_SHARE);
	}
}

static void add_state(struct ring *ring, const struct pmupipe_ring_item *item)
{
	struct pmupipe_reader uids = item->packet.body;

	if (!ring->is_announced || ring->period_ns != ring->decoder.period_ns)
		add_notice(ring, (struct ring_notice) {
			.kind = NOTICE_CPU, .period_ns = ring->decoder.period_ns,
		});
	ring->is_announced = true;
	ring->rotated_ns = ring->due_ns;
	ring->period_ns = ring->decoder.period_ns;
	if (item->why != PMUPIPE_STATE_COUNTERS && item->why != PMUPIPE_STATE_TURN &&
	    item->why != PMUPIPE_STATE_MARK)
		set_owner(&ring->next, (struct owner) { OWNER_UNKNOWN });
	/* An offline CPU runs nothing, so whatever sample follows has missed no count. */
	if (item->why == PMUPIPE_STATE_OFFLINE)
		return;

	set_dropped(ring, true);
	while (pmupipe_left(&uids)) {
		int index = capture_event(ring->capture, ring->next.cpu, pmupipe_get_u16(&uids));

		if (index != NO_EVENT)
			ring->events[index].is_dropped = false;
	}
}

bool ring_decode(struct ring *ring, const struct coalescing *coalescing)
{
	struct description *description = ring->capture->description;
	struct pmupipe_ring_item item;

	while (pmupipe_get_packet(&ring->unread, &item.packet)) {
		pmupipe_ring_decode(&ring->decoder, &item);
		description->is_damaged |= item.kind == PMUPIPE_RING_MALFORMED;
		if (item.kind == PMUPIPE_RING_MALFORMED || item.kind == PMUPIPE_RING_UNKNOWN)
			continue;
		ring->due_ns = item.sample.timestamp_ns;
		switch (item.kind) {
		case PMUPIPE_RING_SAMPLE:
			add_sample(ring, &item, coalescing);
			return true;
		case PMUPIPE_RING_SWITCH:
			add_switch(ring, &item);
			return true;
		case PMUPIPE_RING_SWITCH_GAP:
			set_owner(&ring->next, (struct owner) { OWNER_UNKNOWN });
			description->has_switches = true;
			add_gap(ring, GAP_LOST_SWITCHES, item.lost_records);
			break;
		case PMUPIPE_RING_GAP:
			add_gap(ring, item.why <= GAP_IDLE ? item.why : GAP_PAUSED, item.ticks);
			break;
		case PMUPIPE_RING_TASK:
			add_task(ring, &item);
			break;
		case PMUPIPE_RING_FAULTS:
			add_faults(ring, &item);
			break;
		case PMUPIPE_RING_STATE:
			add_state(ring, &item);
			break;
		case PMUPIPE_RING_SHARES:
			add_shares(ring, item.packet.body);
			break;
		default:
			description->is_multiplexed = true;
		}
	}
	description->is_damaged |= pmupipe_left(&ring->unread) != 0;
	ring->unread = (struct pmupipe_reader) {};
	return false;
}
