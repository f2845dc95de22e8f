// SPDX-License-Identifier: MIT
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/clock.h"
#include "mmap_events.h"
#include "util/buffer.h"

/* An exec takes about 1 KiB, and the rings are read 20 times a second. */
#define RING_BYTES	(256U << 10)

/* Each record ends with its time. */
struct task_record {
	struct perf_event_header header;
	uint32_t pid;
	uint32_t parent;	/* of a fork */
};

struct mmap_record {
	struct task_record task;
	uint64_t start;
	uint64_t size;
	uint64_t offset;
	uint32_t major;
	uint32_t minor;
	uint64_t inode;
	uint64_t generation;
	uint32_t protection;
	uint32_t flags;
	char path[];
};

struct queued {
	uint64_t time_ns;
	size_t at;
};

static void open_ring(struct mmap_events *events, pid_t pid, int cpu, bool is_prompt)
{
	struct perf_event_attr attr = {
		PERF_TYPE_SOFTWARE, sizeof(attr), PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TIME, .sample_id_all = true,
		.use_clockid = true, .clockid = CLOCK_MONOTONIC_RAW,
		.inherit = !pid, .exclude_kernel = true, .exclude_hv = true,
		.mmap = true, .mmap2 = true, .comm = true, .comm_exec = true, .task = true,
		.watermark = true, .wakeup_watermark = is_prompt ? 1 : RING_BYTES / 2,
	};
	int fd = (int)syscall(SYS_perf_event_open, &attr, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
	void *ring;

	if (fd < 0)
		return;
	ring = mmap(NULL, getpagesize() + events->ring_bytes, PROT_READ | PROT_WRITE, MAP_SHARED,
		    fd, 0);
	if (ring != MAP_FAILED) {
		*append(events->rings, events->nr_rings) = ring;
		epoll_ctl(events->fd, EPOLL_CTL_ADD, fd, &(struct epoll_event) { EPOLLIN });
	}
	/* The mapping keeps the event, and its place in the set. */
	close(fd);
}

void mmap_events_open(struct mmap_events *events, bool is_prompt)
{
	long nr_cpus = sysconf(_SC_NPROCESSORS_CONF);

	*events = (struct mmap_events) { epoll_create1(EPOLL_CLOEXEC), .ring_bytes = RING_BYTES };
	for (pid_t pid = -1; events->fd >= 0 && pid <= 0 && !events->nr_rings; pid++)
		for (int cpu = 0; cpu < nr_cpus; cpu++)
			open_ring(events, pid, cpu, is_prompt);
	if (!events->nr_rings) {
		mmap_events_close(events);
		events->fd = -1;
	}
}

void mmap_events_close(struct mmap_events *events)
{
	for (size_t i = 0; i < events->nr_rings; i++)
		munmap(events->rings[i], getpagesize() + events->ring_bytes);
	free(events->rings);
	if (events->fd >= 0)
		close(events->fd);
}

static void copy_out(const struct perf_event_mmap_page *ring, uint64_t position, void *to,
		     size_t length)
{
	const uint8_t *data = (const uint8_t *)ring + ring->data_offset;
	size_t at = position % ring->data_size, first = MIN(length, ring->data_size - at);

	memcpy(to, data + at, first);
	memcpy((uint8_t *)to + first, data, length - first);
}

/* Later ones stay, since what led up to them may be in a ring that has been read already. */
static void take_until(struct perf_event_mmap_page *ring, uint64_t until_ns, struct buffer *records,
		       struct buffer *order)
{
	uint64_t head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE), tail = ring->data_tail;
	struct perf_event_header header;

	for (; tail < head; tail += header.size) {
		struct queued queued = { .at = records->used };

		copy_out(ring, tail, &header, sizeof(header));
		copy_out(ring, tail + header.size - sizeof(uint64_t), &queued.time_ns,
			 sizeof(uint64_t));
		if (queued.time_ns > until_ns)
			break;
		copy_out(ring, tail, buffer_end(records, header.size), header.size);
		records->used += header.size;
		buffer_add(order, &queued, sizeof(queued));
	}
	__atomic_store_n(&ring->data_tail, tail, __ATOMIC_RELEASE);
}

static void apply_mmap(struct spaces *spaces, const struct mmap_record *record, uint64_t time_ns)
{
	struct mapping mapping = { record->start, record->start + record->size, record->offset };

	/* Its offset means nothing. */
	if (!strcmp(record->path, "[vdso]"))
		mapping.offset = 0;
	if (record->inode || !strcmp(record->path, "[vdso]"))
		mapping.object = objects_get(&spaces->objects, record->path,
					     makedev(record->major, record->minor), record->inode);
	spaces_map(spaces, (pid_t)record->task.pid, mapping, time_ns);
}

/* A process of another namespace has the id 0, and a new thread that of its parent. */
static void apply(struct spaces *spaces, const struct task_record *record, uint64_t time_ns)
{
	uint32_t type = record->header.type;

	if (type == PERF_RECORD_LOST)
		spaces_doubt(spaces, time_ns);
	else if (record->pid && type == PERF_RECORD_MMAP2)
		apply_mmap(spaces, (const struct mmap_record *)record, time_ns);
	else if (record->pid && type == PERF_RECORD_FORK && record->pid != record->parent)
		spaces_fork(spaces, (pid_t)record->pid, (pid_t)record->parent, time_ns);
	else if (record->pid && type == PERF_RECORD_COMM &&
		 record->header.misc & PERF_RECORD_MISC_COMM_EXEC)
		spaces_exec(spaces, (pid_t)record->pid, time_ns);
}

static int compare_queued(const void *a, const void *b)
{
	const struct queued *left = a, *right = b;

	return compare_u64(&left->time_ns, &right->time_ns) ?: left->at < right->at ? -1 : 1;
}

void mmap_events_read(struct mmap_events *events, struct spaces *spaces)
{
	uint64_t now_ns = pmupipe_clock_ns(CLOCK_MONOTONIC_RAW);
	struct buffer records = {}, order = {};
	struct queued *queue;
	size_t nr;

	for (size_t i = 0; i < events->nr_rings; i++)
		take_until(events->rings[i], now_ns, &records, &order);
	queue = (struct queued *)order.data;
	nr = order.used / sizeof(*queue);
	sort(queue, nr, compare_queued);
	for (size_t i = 0; i < nr; i++)
		apply(spaces, (const void *)(records.data + queue[i].at), queue[i].time_ns);
	free(records.data);
	free(order.data);
}
