// SPDX-License-Identifier: MIT
/* This runs for every sample, so it reads the packets in place. The module has made them. */
#include "base/clock.h"
#include "codec/ring_decoder.h"
#include "scan.h"

#define MIXER		UINT64_C(0x9e3779b97f4a7c15)
/* A JIT's code is in no file, so that each new address of it would have /proc read again. */
#define LOOK_EVERY_NS	(5 * NS_PER_MS)

/* Stands for @key from now on. */
static inline bool is_new(struct scan *scan, uint64_t key)
{
	uint64_t *slot = &scan->seen[key / 4 % NR_SEEN];

	if (__builtin_expect(*slot == key, 1))
		return false;
	*slot = key;
	return true;
}

static void locate(struct scan *scan, struct new_address *new)
{
	struct space *space = new->space;
	const struct mapping *mapping = space_mapping(space, new->address);
	struct objects *objects = &scan->spaces.objects;

	if (!mapping && space->looked_ns + LOOK_EVERY_NS < scan->began_ns) {
		space->looked_ns = scan->began_ns;
		spaces_look(&scan->spaces, space);
		mapping = space_mapping(space, new->address);
	}
	/* While the process lives, since its map may be in a container. */
	if (!mapping && !space->jit_map && space->jit_sought_ns + LOOK_EVERY_NS < scan->began_ns) {
		space->jit_sought_ns = scan->began_ns;
		space->jit_map = objects_get_jit_map(objects, space->pid, &space->user);
		if (space->jit_map)
			jit_map_update(space->jit_map->lines, scan->began_ns, false);
	}
	/* From now on, a line that overlaps this code begins the next space. */
	if (!mapping && space->jit_map)
		jit_map_find(space->jit_map->lines, new->address, space->since_ns);
	if (!mapping)
		return;
	new->object = mapping->object;
	new->offset = new->address - mapping->start + mapping->offset;
	objects_open(objects, new->object, space->pid, space->parent, true);
}

static void add_address(struct scan *scan, struct space *space, uint64_t address)
{
	struct new_address new = { space, NULL, address };

	if (address == PMUPIPE_IP_HIDDEN_USER || address == PMUPIPE_IP_HIDDEN_KERNEL)
		return;
	if (pmupipe_ip_is_kernel(address)) {
		*append(scan->kernel_addresses, scan->nr_kernel_addresses) = address;
		return;
	}
	locate(scan, &new);
	*append(scan->addresses, scan->nr_addresses) = new;
}

static inline void note_sample(struct space *space, const struct pmupipe_pkt_ip *packet)
{
	space->sampled_ns = MAX(space->sampled_ns, packet->timestamp_ns);
}

/* Returns the first packet that is not like @first. */
static const uint8_t *scan_ips(struct scan *scan, struct space *space, const uint8_t *first,
			       const uint8_t *end)
{
	const struct pmupipe_pkt_ip *packet = (const void *)first;
	size_t stride = PMUPIPE_PKT_HEADER_BYTES + packet->header.length;
	uint64_t salt = space->number * MIXER, header;

	memcpy(&header, first, sizeof(header));
	/* The next one may be of the process's next space. */
	if (space->until_ns != UINT64_MAX)
		end = first + stride;
	do {
		if (is_new(scan, packet->ip ^ salt))
			add_address(scan, space, packet->ip);
		packet = (const void *)((const uint8_t *)packet + stride);
	} while ((const uint8_t *)packet < end && !memcmp(packet, &header, sizeof(header)));
	note_sample(space, (const void *)((const uint8_t *)packet - stride));
	return (const uint8_t *)packet;
}

/* Returns the last of the packets that follow @at and are like it. */
static const uint8_t *last_alike(const uint8_t *at, const uint8_t *end)
{
	size_t stride = PMUPIPE_PKT_HEADER_BYTES + ((const struct pmupipe_pkt_header *)at)->length;
	uint64_t header;

	memcpy(&header, at, sizeof(header));
	do
		at += stride;
	while (at < end && !memcmp(at, &header, sizeof(header)));
	return at - stride;
}

static void scan_stack(struct scan *scan, struct space *space,
		       const struct pmupipe_pkt_stack *packet)
{
	struct pmupipe_reader stack = { (const uint8_t *)(packet + 1), packet->stack_bytes };
	uint64_t salt = space->number * MIXER, hash = packet->ip ^ salt, word = 0;
	uint64_t addresses[PMUPIPE_MAX_STACK_DEPTH];
	size_t at, nr;

	for (at = 0; at + sizeof(word) <= stack.size; at += sizeof(word)) {
		memcpy(&word, stack.data + at, sizeof(word));
		hash = (hash ^ hash >> 32) * MIXER + word;
	}
	/* The rest, with bytes from before it. */
	memcpy(&word, stack.data + stack.size - sizeof(word), sizeof(word));
	hash = ((hash ^ hash >> 32) * MIXER + word) * MIXER;
	if (!is_new(scan, hash ^ hash >> 32))
		return;

	if (is_new(scan, packet->ip ^ salt))
		add_address(scan, space, packet->ip);
	nr = pmupipe_get_stack(stack, packet->ip, addresses);
	for (size_t i = 0; i < nr; i++)
		if (is_new(scan, addresses[i] ^ salt))
			add_address(scan, space, addresses[i]);
}

static void scan_task(struct scan *scan, const struct pmupipe_pkt_task *task)
{
	uint64_t cgroup_id;

	memcpy(&cgroup_id, task + 1, sizeof(cgroup_id));
	map_get(&scan->cgroup_ids, cgroup_id, sizeof(cgroup_id));
	/* Without perf, only this says that what is known of a pid no longer holds. */
	if (scan->has_ips && scan->events.fd < 0 && task->pid == task->tid &&
	    (task->reason == PMUPIPE_TASK_EXEC || task->reason == PMUPIPE_TASK_FORK) &&
	    spaces_at(&scan->spaces, (pid_t)task->pid, UINT64_MAX)->since_ns < task->timestamp_ns)
		spaces_exec(&scan->spaces, (pid_t)task->pid, task->timestamp_ns);
}

/* Returns the next packet, or NULL for the one after @packet. */
static const uint8_t *scan_sample(struct scan *scan, struct space **space, uint32_t pid,
				  const struct pmupipe_pkt_ip *packet, const uint8_t *end)
{
	if (!*space || (*space)->pid != (pid_t)pid || packet->timestamp_ns >= (*space)->until_ns)
		*space = spaces_at(&scan->spaces, (pid_t)pid, packet->timestamp_ns);
	if (packet->header.type < PMUPIPE_PKT_STACK)
		return scan_ips(scan, *space, (const uint8_t *)packet, end);
	note_sample(*space, packet);
	scan_stack(scan, *space, (const void *)packet);
	return NULL;
}

void scan_ring(struct scan *scan, unsigned int cpu, struct pmupipe_reader packets)
{
	const uint8_t *at = packets.data, *end = at + packets.size;
	uint32_t pid = scan->running[cpu];
	struct space *space = NULL;

	scan->began_ns = pmupipe_clock_ns(CLOCK_MONOTONIC_RAW);
	mmap_events_read(&scan->events, &scan->spaces);
	if (scan->followed_ns + LOOK_EVERY_NS < scan->began_ns) {
		scan->followed_ns = scan->began_ns;
		spaces_follow_jits(&scan->spaces, false);
	}
	while (at < end) {
		const struct pmupipe_pkt_header *header = (const void *)at;
		const uint8_t *next = NULL;

		if (header->type == PMUPIPE_PKT_SCHED || header->type == PMUPIPE_PKT_WIDE_SCHED ||
		    header->type == PMUPIPE_PKT_SWITCH) {
			at = last_alike(at, end);
			pid = ((const struct pmupipe_pkt_switch *)at)->pid;
		} else if (header->type >= PMUPIPE_PKT_IP &&
			   header->type <= PMUPIPE_PKT_WIDE_STACK) {
			if (pmupipe_id_is_task(pid))
				next = scan_sample(scan, &space, pid, (const void *)at, end);
		} else if (header->type == PMUPIPE_PKT_SAMPLE) {
			at = last_alike(at, end);
		} else if (header->type == PMUPIPE_PKT_TASK) {
			scan_task(scan, (const void *)at);
		}
		at = next ?: at + sizeof(*header) + header->length;
	}
	scan->running[cpu] = pid;
}
