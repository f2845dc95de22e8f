// SPDX-License-Identifier: MIT
#include <sys/param.h>

#include "runs.h"
#include "util/memory.h"

struct cpu_event {
	uint64_t given;		/* to runs, out of the sample that is still to come */
	uint64_t given_counted_ns;
	uint64_t given_waiting_ns;
	bool dropped;		/* the CPU's last state did not list it */
};

struct cpu_runs {
	struct run open;	/* its owner and its start */
	struct cpu_event events[];
};

void runs_init(struct runs *runs, const struct description *description, run_handler *handle,
	       void *context)
{
	*runs = (struct runs) {
		.description = description,
		.handle = handle,
		.context = context,
		.by_cpu = zeroed(PMUPIPE_MAX_CPUS, sizeof(struct cpu_runs *)),
		.events = zeroed(description->nr_events, sizeof(*runs->events)),
	};
}

void runs_free(struct runs *runs)
{
	for (unsigned int cpu = 0; cpu < PMUPIPE_MAX_CPUS; cpu++)
		free(runs->by_cpu[cpu]);
	free(runs->by_cpu);
	free(runs->events);
}

static struct cpu_runs *runs_of(struct runs *runs, unsigned int cpu)
{
	if (!runs->by_cpu[cpu]) {
		runs->by_cpu[cpu] = zeroed(1, sizeof(struct cpu_runs) +
					   runs->description->nr_events * sizeof(struct cpu_event));
		runs->by_cpu[cpu]->open.cpu = cpu;
	}
	return runs->by_cpu[cpu];
}

static enum run_owner owner_of(uint32_t pid, uint32_t tid)
{
	if (pmupipe_id_is_task(pid) && pmupipe_id_is_task(tid))
		return RUN_THREAD;
	if (tid == PMUPIPE_ID_IDLE)
		return RUN_IDLE;
	return tid == PMUPIPE_ID_FOREIGN ? RUN_FOREIGN : RUN_UNATTRIBUTED;
}

static void set_owner(struct run *run, uint32_t pid, uint32_t tid, uint32_t migrations)
{
	enum run_owner owner = owner_of(pid, tid);

	if (owner != RUN_THREAD) {
		pid = 0;
		tid = 0;
		migrations = 0;
	}
	run->switched_in |= owner != run->owner || tid != run->tid;
	run->owner = owner;
	run->pid = pid;
	run->tid = tid;
	run->migrations = migrations;
}

static void forget_owner(struct run *run)
{
	set_owner(run, PMUPIPE_ID_UNKNOWN, PMUPIPE_ID_UNKNOWN, 0);
}

/* What @so_far has gained since the last call. It can only fall after a hole in the file. */
static uint64_t take_rest(uint64_t so_far, uint64_t *given)
{
	uint64_t rest = so_far - MIN(so_far, *given);

	*given = so_far;
	return rest;
}

static void set_times(struct runs *runs, struct cpu_runs *cpu, const struct pmupipe_turns *turns)
{
	uint64_t time_ns = cpu->open.end_ns - cpu->open.start_ns;

	for (size_t i = 0; i < runs->description->nr_events; i++) {
		runs->events[i].counted &= !turns;
		runs->events[i].counted_ns = runs->events[i].counted ? time_ns : 0;
	}
	for (unsigned int i = 0; turns && i < turns->nr; i++) {
		const struct pmupipe_turn_times *times = &turns->events[i];
		int index = description_event(runs->description, cpu->open.cpu, times->uid);
		uint64_t counted_ns, waiting_ns;
		struct run_event *event;

		if (index == NO_EVENT)
			continue;
		counted_ns = take_rest(times->counted_ns, &cpu->events[index].given_counted_ns);
		waiting_ns = take_rest(times->waiting_ns, &cpu->events[index].given_waiting_ns);
		event = &runs->events[index];
		event->counted_ns = MIN(counted_ns, time_ns);
		event->waiting_ns = MIN(waiting_ns, time_ns - event->counted_ns);
		event->counted = time_ns && event->counted_ns == time_ns;
	}
}

/* Samples and switches alike say what was counted since the previous sample. */
static void end_run(struct runs *runs, struct cpu_runs *cpu, const struct item *ending)
{
	const struct pmupipe_ring_item *item = &ending->ring;
	struct pmupipe_packet pairs = item->packet;
	struct run *run = &cpu->open;
	bool any_count = false;
	uint64_t so_far;
	uint16_t uid;

	memset(runs->events, 0, runs->description->nr_events * sizeof(*runs->events));
	while (pmupipe_get_pair(&pairs, &uid, &so_far)) {
		int index = description_event(runs->description, run->cpu, uid);
		struct cpu_event *event;

		if (index == NO_EVENT)
			continue;
		event = &cpu->events[index];
		runs->events[index].count = take_rest(so_far, &event->given);
		runs->events[index].counted = !event->dropped;
		any_count |= runs->events[index].count != 0;
	}

	run->events = runs->events;
	run->end_ns = item->sample.timestamp_ns;
	run->start_ns = MAX(run->start_ns, run->end_ns - item->sample.interval_ns);
	run->start_ns = MIN(run->start_ns, run->end_ns);
	run->in_turns = item->turns;
	run->more_samples = ending->more_samples;
	set_times(runs, cpu, item->turns);
	if (any_count || run->start_ns != run->end_ns) {
		if (!ending->excluded)
			runs->handle(runs->context, run);
		run->switched_in = false;
		run->departure = PMUPIPE_DEPARTURE_NONE;
	}
	run->start_ns = run->end_ns;
}

static void add_state(struct runs *runs, struct cpu_runs *cpu, const struct pmupipe_ring_item *item)
{
	struct pmupipe_reader uids = item->packet.body;

	if (item->why != PMUPIPE_STATE_COUNTERS && item->why != PMUPIPE_STATE_TURN &&
	    item->why != PMUPIPE_STATE_MARK)
		forget_owner(&cpu->open);
	/* An offline CPU runs nothing, so whatever sample follows has missed no count. */
	if (item->why == PMUPIPE_STATE_OFFLINE)
		return;

	for (size_t i = 0; i < runs->description->nr_events; i++)
		cpu->events[i].dropped = true;
	while (pmupipe_left(&uids)) {
		int index = description_event(runs->description, cpu->open.cpu,
					      pmupipe_get_u16(&uids));

		if (index != NO_EVENT)
			cpu->events[index].dropped = false;
	}
}

void runs_add(struct runs *runs, const struct item *item)
{
	const struct pmupipe_ring_item *ring = &item->ring;
	size_t nr_events = runs->description->nr_events;
	struct cpu_runs *cpu;

	if (item->kind != ITEM_RING)
		return;

	cpu = runs_of(runs, ring->sample.cpu);
	if (item->after_hole) {
		forget_owner(&cpu->open);
		for (size_t i = 0; i < nr_events; i++)
			cpu->events[i].dropped = false;
	}

	switch (ring->kind) {
	case PMUPIPE_RING_SAMPLE:
		end_run(runs, cpu, item);
		for (size_t i = 0; i < nr_events; i++)
			cpu->events[i] = (struct cpu_event) { .dropped = cpu->events[i].dropped };
		break;
	case PMUPIPE_RING_SWITCH:
		end_run(runs, cpu, item);
		if (!cpu->open.switched_in)
			cpu->open.departure = ring->departure;
		set_owner(&cpu->open, ring->pid, ring->tid, ring->migrations);
		runs->has_switches = true;
		break;
	case PMUPIPE_RING_SWITCH_GAP:
		forget_owner(&cpu->open);
		runs->lost_records += item->excluded ? 0 : ring->lost_records;
		runs->has_switches = true;
		break;
	case PMUPIPE_RING_STATE:
		add_state(runs, cpu, ring);
		break;
	case PMUPIPE_RING_WAITING:
		runs->has_turns = true;
		break;
	default:
		break;
	}
}
