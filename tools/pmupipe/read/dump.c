// SPDX-License-Identifier: MIT
#include <search.h>

#include "dump.h"
#include "dump_fields.h"
#include "dump_packets.h"

static void dump_description(const struct description *description)
{
	size_t i;

	for (i = 0; i < description->nr_notes; i++) {
		if (!description->notes[i].key)
			continue;
		print_name("note ", description->notes[i].key);
		print_name("=", description->notes[i].value);
		putchar('\n');
	}
	for (i = 0; i < description->nr_cores; i++) {
		const struct capture_cores *cores = &description->cores[i];

		print_name("cores ", cores->pmu);
		printf(" cpus=%s midr=0x%08x counters=%u\n", cores->cpu_list, cores->midr,
		       cores->nr_counters);
	}
	for (i = 0; i < description->nr_events; i++) {
		const struct capture_event *event = &description->events[i];

		print_name("event ", event->name);
		printf(" code=0x%02x uids=%u-%u\n", event->code, event->uid,
		       event->uid + description->nr_cpus - 1);
	}
}

static void print_event(const struct description *description, unsigned int cpu, uint16_t uid)
{
	int index = description_event(description, cpu, uid);

	if (index == NO_EVENT)
		printf(" uid%u", uid);
	else
		print_name(" ", description->events[index].name);
}

static void print_pairs(const struct description *description, struct pmupipe_ring_item *ring)
{
	uint64_t delta;
	uint16_t uid;

	while (pmupipe_get_pair(&ring->packet, &uid, &delta)) {
		print_event(description, ring->sample.cpu, uid);
		printf("=%" PRIu64, delta);
	}
}

static void print_uids(const struct description *description, struct pmupipe_ring_item *ring)
{
	while (pmupipe_left(&ring->packet.body))
		print_event(description, ring->sample.cpu, pmupipe_get_u16(&ring->packet.body));
}

static void print_id(const char *label, uint32_t id)
{
	if (pmupipe_id_is_task(id))
		printf(" %s=%u", label, id);
	else
		printf(" %s=%s", label, id == PMUPIPE_ID_IDLE ? "idle" :
		       id == PMUPIPE_ID_FOREIGN ? "foreign" : "unknown");
}

static void print_task(const struct pmupipe_pkt_task *task)
{
	static const char *const reasons[] = { "seen", "fork", "exec", "rename" };

	print_choice(reasons, ARRAY_SIZE(reasons), task->reason);
	printf(" pid=%u tid=%u", task->pid, task->tid);
	print_id("parent", task->parent_pid);
	printf(" birth_ns=%" PRIu64, (uint64_t)task->thread_birth_ns);
	print_name(" comm=", task->comm);
}

static void dump_ring_item(const struct description *description, struct item *item)
{
	static const char *const causes[] = { "lost", "late", "throttled", "paused", "idle" };
	static const char *const reasons[] = {
		"start", "stop", "reselect", "offline", "online", "counters", "turn", "mark",
	};
	struct pmupipe_ring_item *ring = &item->ring;
	unsigned int cpu = ring->sample.cpu;

	if (item->after_hole)
		printf("cpu %u packets are missing from the file\n", cpu);
	printf("cpu %u", cpu);
	switch (ring->kind) {
	case PMUPIPE_RING_SAMPLE:
		printf(" %" PRIu64 " sample", ring->sample.timestamp_ns);
		print_pairs(description, ring);
		break;
	case PMUPIPE_RING_GAP:
		printf(" %" PRIu64 " gap", ring->sample.timestamp_ns);
		print_choice(causes, ARRAY_SIZE(causes), ring->why);
		printf(" ticks=%" PRIu64, ring->ticks);
		break;
	case PMUPIPE_RING_STATE:
		printf(" %" PRIu64 " state", ring->sample.timestamp_ns);
		print_choice(reasons, ARRAY_SIZE(reasons), ring->why);
		printf(" selection=%u period_ns=%" PRIu64, ring->generation, item->period_ns);
		print_uids(description, ring);
		break;
	case PMUPIPE_RING_WAITING:
		printf(" %" PRIu64 " waiting", ring->sample.timestamp_ns);
		print_uids(description, ring);
		break;
	case PMUPIPE_RING_SWITCH:
		printf(" %" PRIu64 " switch", ring->sample.timestamp_ns);
		print_id("pid", ring->pid);
		print_id("tid", ring->tid);
		printf(" migrations=%u", ring->migrations);
		if (ring->departure)
			printf(" departure=%u", ring->departure);
		print_pairs(description, ring);
		break;
	case PMUPIPE_RING_SWITCH_GAP:
		printf(" %" PRIu64 " switch_gap records=%" PRIu64, ring->sample.timestamp_ns,
		       ring->lost_records);
		break;
	case PMUPIPE_RING_TASK:
		printf(" %" PRIu64 " task", ring->sample.timestamp_ns);
		print_task(&ring->task);
		break;
	default:
		printf(" packet type=0x%08x bytes=%zu", ring->packet.type, ring->packet.body.size);
	}
	putchar('\n');
}

void dump_capture(struct capture *capture)
{
	void *clients = NULL;
	struct item item;

	dump_description(&capture->description);
	while (capture_next(capture, &item)) {
		if (item.kind == ITEM_RING)
			dump_ring_item(&capture->description, &item);
		else if (item.kind == ITEM_PACKET)
			dump_packet(capture, &clients, &item);
		else if (item.kind == ITEM_CLOCK)
			printf("clock raw=%" PRIu64 " monotonic=%" PRIu64 " realtime=%" PRIu64 "\n",
			       item.clock.raw_ns, item.clock.monotonic_ns, item.clock.realtime_ns);
	}
	tdestroy(clients, free);
}
