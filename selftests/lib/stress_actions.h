/* SPDX-License-Identifier: GPL-2.0-only */
/* What a thread of the stress test may do to the device, mostly with sound arguments. */
#ifndef STRESS_ACTIONS_H
#define STRESS_ACTIONS_H

#include "raw_counts.h"

#include <sys/wait.h>

#define NR_FILES	3
/* Holds the longest CPU set that a spoiled request can make the module clear. */
#define SCRATCH_BYTES	(256 << 10)

/* All that the module is pointed at. It may overwrite any of it. */
struct scratch {
	union {
		__u32 size;
		struct pmupipe_ioc_pmu pmu;
		struct pmupipe_ioc_rings rings;
		struct pmupipe_ioc_stats stats;
		struct pmupipe_ioc_switches switches;
		struct pmupipe_ioc_counts counts;
		struct pmupipe_ioc_triggers triggers;
		struct pmupipe_ioc_alarm alarm;
	};
	struct pmupipe_ioc_trigger trigger;
	struct selection selection;
	struct reading reading;
	__u64 cpus;
};

struct actor {
	unsigned short random[3];
	struct scratch *scratch;
	int *devices;	/* NR_FILES of each, shared with the other threads */
	int *counts;
	struct pmupipe_ring_consumer *consumer;
};

static inline __u32 below(struct actor *actor, __u32 limit)
{
	return nrand48(actor->random) % limit;
}

static inline int any_of(struct actor *actor, int *files)
{
	return __atomic_load_n(&files[below(actor, NR_FILES)], __ATOMIC_RELAXED);
}

static inline int replace_one(struct actor *actor, int *files, int fd)
{
	int err = fd < 0 ? errno : 0;

	close(__atomic_exchange_n(&files[below(actor, NR_FILES)], fd, __ATOMIC_RELAXED));
	return err;
}

static inline void maybe_spoil(struct actor *actor, void *request, size_t bytes)
{
	static const __u32 edges[] = { 0, 1, 2, 3, 63, 64, 65, 4096, 0xffff, 0x10000, ~0U };
	__u32 word = below(actor, 2) ? edges[below(actor, ARRAY_SIZE(edges))] :
				       (__u32)jrand48(actor->random);

	if (!below(actor, 6))
		memcpy(request + below(actor, bytes / sizeof(word)) * sizeof(word), &word,
		       sizeof(word));
}

static inline int send_to(struct actor *actor, int fd, unsigned long command, __u32 size)
{
	actor->scratch->size = size;
	maybe_spoil(actor, actor->scratch, size);
	return call(fd, command, actor->scratch);
}

#define SEND(actor, command, type) \
	send_to(actor, any_of(actor, (actor)->devices), command, sizeof(struct pmupipe_ioc_##type))

static inline int act_open(struct actor *actor)
{
	return replace_one(actor, actor->devices, open(DEVICE, O_RDWR));
}

static inline int act_info(struct actor *actor)
{
	return SEND(actor, PMUPIPE_IOC_INFO, info);
}

static inline int act_pmu(struct actor *actor)
{
	actor->scratch->pmu.cpus = cpu_set_of(&actor->scratch->cpus);
	return SEND(actor, PMUPIPE_IOC_PMU, pmu);
}

static inline int act_rings(struct actor *actor)
{
	actor->scratch->rings.ring_bytes = SMALL_RING << below(actor, 5);
	actor->scratch->rings.flags = below(actor, 2) ? 0 : PMUPIPE_RINGS_OVERWRITE;
	actor->scratch->rings.watermark_bytes = below(actor, 256);
	return SEND(actor, PMUPIPE_IOC_RINGS, rings);
}

static inline int send_selection(struct actor *actor, unsigned long command, unsigned int nr_events)
{
	struct selection *selection = &actor->scratch->selection;

	selection_init(selection, 1 + below(actor, ALL_CPUS), 10 * US << below(actor, 12),
		       nr_events);
	for (unsigned int i = 0; i < nr_events; i++) {
		selection->events[i].flags = below(actor, 3);
		selection->events[i].group = below(actor, 9);
		if (!below(actor, 4))
			maybe_spoil(actor, &selection->events[i], sizeof(selection->events[i]));
	}
	selection->request.flags = below(actor, 2) ? 0 : PMUPIPE_SELECTION_SKIP_IDLE;
	maybe_spoil(actor, &selection->request, sizeof(selection->request));
	return call(any_of(actor, actor->devices), command, &selection->request);
}

static inline int act_select(struct actor *actor)
{
	return send_selection(actor, PMUPIPE_IOC_SELECT, below(actor, below(actor, 4) ? 3 : 9));
}

static inline int act_selection(struct actor *actor)
{
	return send_selection(actor, PMUPIPE_IOC_SELECTION, 8);
}

static inline int act_start(struct actor *actor)
{
	return SEND(actor, PMUPIPE_IOC_START, control);
}

static inline int act_stop(struct actor *actor)
{
	return SEND(actor, PMUPIPE_IOC_STOP, control);
}

static inline int act_stats(struct actor *actor)
{
	actor->scratch->stats.cpu = below(actor, MAX_CPUS);
	return SEND(actor, PMUPIPE_IOC_STATS, stats);
}

static inline int act_switches(struct actor *actor)
{
	actor->scratch->switches.flags = (1U << below(actor, 5)) - 1;
	return SEND(actor, PMUPIPE_IOC_SWITCHES, switches);
}

static inline int act_flush(struct actor *actor)
{
	return SEND(actor, PMUPIPE_IOC_FLUSH, control);
}

static inline int act_triggers(struct actor *actor)
{
	struct pmupipe_ioc_trigger *trigger = &actor->scratch->trigger;

	*trigger = (struct pmupipe_ioc_trigger) {
		sizeof(*trigger), below(actor, 3), below(actor, 1000), .ticks = 1 + below(actor, 3),
	};
	maybe_spoil(actor, trigger, sizeof(*trigger));
	actor->scratch->triggers.nr_triggers = 1;
	actor->scratch->triggers.triggers = (uintptr_t)trigger;
	return SEND(actor, PMUPIPE_IOC_TRIGGERS, triggers);
}

static inline int act_alarm(struct actor *actor)
{
	actor->scratch->alarm.action = below(actor, 4);
	return SEND(actor, PMUPIPE_IOC_ALARM, alarm);
}

static inline int act_open_counts(struct actor *actor)
{
	actor->scratch->size = sizeof(struct pmupipe_ioc_control);
	maybe_spoil(actor, actor->scratch, actor->scratch->size);
	return replace_one(actor, actor->counts, ioctl(any_of(actor, actor->devices),
						       PMUPIPE_IOC_OPEN_COUNTS, actor->scratch));
}

static inline int act_read_counts(struct actor *actor)
{
	actor->scratch->counts = counts_request(&actor->scratch->reading);
	return send_to(actor, any_of(actor, actor->counts), PMUPIPE_IOC_READ_COUNTS,
		       sizeof(actor->scratch->counts));
}

/* The mapping keeps its capture alive until the next one. */
static inline int act_map(struct actor *actor)
{
	size_t page = getpagesize(), ring_bytes = SMALL_RING << below(actor, 5);
	size_t stride = 2 * page + 2 * (ring_bytes < page ? page : ring_bytes);
	void *consumer = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_SHARED,
			      any_of(actor, actor->devices), below(actor, MAX_CPUS) * stride);

	if (consumer == MAP_FAILED)
		return errno;
	if (actor->consumer)
		munmap(actor->consumer, page);
	actor->consumer = consumer;
	return 0;
}

static inline int act_map_anything(struct actor *actor)
{
	size_t bytes = (1 + below(actor, 8)) * getpagesize();
	char *data = mmap(NULL, bytes, PROT_READ | below(actor, 8) / 3 * 2, MAP_SHARED,
			  any_of(actor, actor->devices), below(actor, 32) * getpagesize());

	if (data == MAP_FAILED)
		return errno;
	actor->scratch->cpus = data[bytes - 1];
	return munmap(data, bytes);
}

/* Small steps are believed, and so make room in the ring. */
static inline int act_scribble(struct actor *actor)
{
	if (!actor->consumer)
		return act_map(actor) ?: EAGAIN;
	if (below(actor, 2))
		actor->consumer->tail = below(actor, 1 << below(actor, 20));
	else
		memset(actor->consumer, below(actor, 256), getpagesize());
	return 0;
}

static inline int act_poll(struct actor *actor)
{
	struct pollfd request = { .fd = any_of(actor, actor->devices), .events = POLLIN };

	return poll(&request, 1, below(actor, 3)) > 0 && request.revents & POLLIN ? 0 : EAGAIN;
}

static inline int act_migrate(struct actor *actor)
{
	cpu_set_t set = {};

	CPU_SET(below(actor, MAX_CPUS), &set);
	return sched_setaffinity(0, sizeof(set), &set) ? errno : 0;
}

/* The child may be left with the last reference to a file. */
static inline int act_fork(struct actor *actor)
{
	pid_t child = fork();

	if (!child) {
		act_read_counts(actor);
		act_select(actor);
		_exit(0);
	}
	return waitpid(child, NULL, 0) == child ? 0 : errno;
}

static const struct action {
	const char *name;
	int (*run)(struct actor *actor);
	unsigned int weight;	/* out of 8 */
} actions[] = {
	{ "open", act_open, 1 },
	{ "info", act_info, 2 },
	{ "pmu", act_pmu, 2 },
	{ "rings", act_rings, 8 },
	{ "select", act_select, 8 },
	{ "selection", act_selection, 2 },
	{ "start", act_start, 8 },
	{ "stop", act_stop, 3 },
	{ "stats", act_stats, 4 },
	{ "switches", act_switches, 4 },
	{ "flush", act_flush, 3 },
	{ "triggers", act_triggers, 6 },
	{ "alarm", act_alarm, 3 },
	{ "open counts", act_open_counts, 3 },
	{ "read counts", act_read_counts, 8 },
	{ "map", act_map, 8 },
	{ "map anything", act_map_anything, 8 },
	{ "scribble", act_scribble, 8 },
	{ "poll", act_poll, 4 },
	{ "migrate", act_migrate, 4 },
	{ "fork", act_fork, 1 },
};

#endif
