// SPDX-License-Identifier: MIT
/* Shows the packets themselves, in the order of the file. */
#include <unistd.h>

#include "codec/ring_decoder.h"
#include "dump.h"
#include "reader.h"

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

static void print_event(const struct capture *capture, unsigned int cpu, uint16_t uid)
{
	int index = capture_event(capture, cpu, uid);

	if (index == NO_EVENT)
		printf(" uid%u", uid);
	else
		print_name(" ", capture->description->events[index].name);
}

static void print_pairs(const struct capture *capture, struct pmupipe_ring_item *ring)
{
	uint64_t delta;
	uint16_t uid;

	while (pmupipe_get_pair(&ring->packet, &uid, &delta)) {
		print_event(capture, ring->sample.cpu, uid);
		printf("=%" PRIu64, delta);
	}
}

static void print_uids(const struct capture *capture, struct pmupipe_ring_item *ring)
{
	while (pmupipe_left(&ring->packet.body))
		print_event(capture, ring->sample.cpu, pmupipe_get_u16(&ring->packet.body));
}

static void print_addresses(const struct pmupipe_ring_item *ring)
{
	uint64_t addresses[PMUPIPE_MAX_STACK_DEPTH];
	size_t nr = pmupipe_get_stack(ring->stack, ring->ip, addresses);

	printf(" ip=%#" PRIx64, ring->ip);
	for (size_t i = 0; i < nr; i++)
		printf("%s%#" PRIx64, i ? "," : " stack=", addresses[i]);
}

static void dump_names(const struct names *names)
{
	map_for_each(const struct cgroup, cgroup, &names->cgroups) {
		printf("cgroup %" PRIu64, cgroup->id);
		print_name(" ", cgroup->path);
		putchar('\n');
	}
	for (size_t i = 0; i < names->nr_ranges; i++) {
		const struct named_range *range = &names->ranges[i];

		printf("range pid=%" PRIu64 " since=%" PRIu64 " start=%#" PRIx64 " size=%" PRIu64,
		       range->pid, range->since_ns, range->start, range->size);
		if (range->function) {
			print_name(" object=", range->function->object);
			print_name(" name=", range->function->name);
		}
		putchar('\n');
	}
}

static void print_id(const char *label, uint32_t id)
{
	if (pmupipe_id_is_task(id))
		printf(" %s=%u", label, id);
	else
		printf(" %s=%s", label, id == PMUPIPE_ID_IDLE ? "idle" :
		       id == PMUPIPE_ID_FOREIGN ? "foreign" : "unknown");
}

static void print_task(const struct pmupipe_pkt_task *task, uint64_t cgroup_id)
{
	static const char *const reasons[] = { "seen", "fork", "exec", "rename" };

	print_choice(reasons, ARRAY_SIZE(reasons), task->reason);
	printf(" pid=%u tid=%u", task->pid, task->tid);
	print_id("parent", task->parent_pid);
	printf(" birth_ns=%" PRIu64, (uint64_t)task->thread_birth_ns);
	if (cgroup_id)
		printf(" cgroup=%" PRIu64, cgroup_id);
	print_name(" comm=", task->comm);
}

static void dump_ring_item(const struct capture *capture, struct pmupipe_ring_item *ring,
			   uint64_t period_ns)
{
	static const char *const kinds[] = {
		[PMUPIPE_RING_SAMPLE] = "sample", "gap", "state", "switch", "switch_gap", "task",
		"waiting", "faults", "shares",
	};
	static const char *const causes[] = { "lost", "late", "throttled", "paused", "idle" };
	static const char *const reasons[] = {
		"start", "stop", "reselect", "offline", "online", "counters", "turn", "mark",
	};

	printf("cpu %u", ring->sample.cpu);
	if (ring->kind != PMUPIPE_RING_UNKNOWN)
		printf(" %" PRIu64 " %s", ring->sample.timestamp_ns, kinds[ring->kind]);
	switch (ring->kind) {
	case PMUPIPE_RING_SAMPLE:
		if (ring->has_ip)
			print_addresses(ring);
		print_pairs(capture, ring);
		break;
	case PMUPIPE_RING_GAP:
		print_choice(causes, ARRAY_SIZE(causes), ring->why);
		printf(" ticks=%" PRIu64, ring->ticks);
		break;
	case PMUPIPE_RING_STATE:
		print_choice(reasons, ARRAY_SIZE(reasons), ring->why);
		printf(" selection=%u period_ns=%" PRIu64, ring->generation, period_ns);
		print_uids(capture, ring);
		break;
	case PMUPIPE_RING_SHARES:
		print_pairs(capture, ring);
		break;
	case PMUPIPE_RING_WAITING:
		print_uids(capture, ring);
		break;
	case PMUPIPE_RING_SWITCH:
		print_id("pid", ring->pid);
		print_id("tid", ring->tid);
		printf(" migrations=%u", ring->migrations);
		if (ring->prev_state)
			printf(" departure=%u", ring->prev_state);
		if (ring->has_run_delay)
			printf(" run_delay=%u", ring->run_delay);
		print_pairs(capture, ring);
		break;
	case PMUPIPE_RING_FAULTS:
		printf(" minor=%" PRIu64 " major=%" PRIu64, ring->minor_faults, ring->major_faults);
		break;
	case PMUPIPE_RING_SWITCH_GAP:
		printf(" records=%" PRIu64, ring->lost_records);
		break;
	case PMUPIPE_RING_TASK:
		print_task(&ring->task, ring->cgroup_id);
		break;
	default:
		printf(" packet type=0x%08x bytes=%zu", ring->packet.type, ring->packet.body.size);
	}
	putchar('\n');
}

struct dumped_ring {
	uint64_t cpu;
	struct pmupipe_ring_decoder decoder;
	uint64_t position;
};

struct dump {
	struct capture *capture;
	struct map rings;
};

static void dump_ring(void *context, const struct chunk *chunk, struct pmupipe_reader packets)
{
	struct dump *dump = context;
	struct dumped_ring *ring = map_get(&dump->rings, chunk->header.source, sizeof(*ring));
	struct pmupipe_ring_item item = { .sample.cpu = chunk->header.source };
	bool *is_damaged = &dump->capture->description->is_damaged;

	if (ring->position && ring->position != chunk->header.position) {
		printf("cpu %u packets are missing from the file\n", item.sample.cpu);
		ring->decoder = (struct pmupipe_ring_decoder) {};
		*is_damaged = true;
	}
	ring->position = chunk->header.position + packets.size;
	while (pmupipe_get_packet(&packets, &item.packet)) {
		pmupipe_ring_decode(&ring->decoder, &item);
		if (item.kind == PMUPIPE_RING_MALFORMED)
			*is_damaged = true;
		else
			dump_ring_item(dump->capture, &item, ring->decoder.period_ns);
	}
	*is_damaged |= pmupipe_left(&packets) != 0;
}

static void dump_clock(void *context, const struct pmupipe_chunk_clock *clock)
{
	printf("clock raw=%" PRIu64 " monotonic=%" PRIu64 " realtime=%" PRIu64 "\n", clock->raw_ns,
	       clock->monotonic_ns, clock->realtime_ns);
}

void dump_capture(const char *path)
{
	struct description description;
	struct dump dump = { capture_open_path(path, &description, !isatty(STDOUT_FILENO)) };

	dump_description(&description);
	dump_names(&dump.capture->names);
	capture_visit(dump.capture,
		      &(struct capture_visitor) { dump_ring, dump_clock, dump_packet, &dump });
	map_free(&dump.rings);
	capture_close(dump.capture, path);
}
