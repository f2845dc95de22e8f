/* SPDX-License-Identifier: GPL-2.0-only */
/* /dev/pmupipe through bare system calls, so that no library hides a fault. */
#ifndef RAW_DEVICE_H
#define RAW_DEVICE_H

#include "raw_system.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "pmupipe_ioctl.h"

#define DEVICE		"/dev/" PMUPIPE_DEVICE_NAME
#define SMALL_RING	PMUPIPE_RING_MIN_BYTES
#define LARGE_RING	(4U << 20)

/* Arm's event numbers. The emulator has instructions only if it counts them. */
#define INSTRUCTIONS	0x08
#define CYCLES		0x11
#define CHAIN		0x1e

/* Event n of a selection has this uid on CPU 0. */
#define UID_STEP	256
#define EVENT_UID(n)	(((n) + 1) * UID_STEP)

#define CPU(n)		(1ULL << (n))
#define NO_SUCH_CPU	63

struct ring {
	struct pmupipe_ring_consumer *consumer;
	const struct pmupipe_ring_producer *producer;
	const char *data;
	__u64 tail;
};

struct capture {
	int fd;
	struct pmupipe_ioc_rings layout;
	struct ring ring[MAX_CPUS];
};

/* A selection, with the memory that its request points to. */
struct selection {
	struct pmupipe_ioc_selection request;
	struct pmupipe_ioc_event events[PMUPIPE_MAX_EVENTS + 1];
	__u64 cpus;
};

/* Returns 0 or the errno. */
static inline int call(int fd, unsigned long command, void *argument)
{
	return ioctl(fd, command, argument) ? errno : 0;
}

static inline int control(int fd, unsigned long command)
{
	struct pmupipe_ioc_control request = { .size = sizeof(request) };

	return call(fd, command, &request);
}

static inline struct pmupipe_cpu_set cpu_set_of(__u64 *cpus)
{
	return (struct pmupipe_cpu_set) { .bits = (uintptr_t)cpus, .bytes = sizeof(*cpus) };
}

/* Every event counts cycles, the one thing that the emulator always can. */
static inline void selection_init(struct selection *selection, __u64 cpus, __u64 period_ns,
				  unsigned int nr_events)
{
	selection->cpus = cpus;
	selection->request = (struct pmupipe_ioc_selection) {
		.size = sizeof(selection->request),
		.cpus = cpu_set_of(&selection->cpus),
		.period_ns = period_ns,
		.events = (uintptr_t)selection->events,
		.nr_events = nr_events,
	};
	for (unsigned int i = 0; i < ARRAY_SIZE(selection->events); i++)
		selection->events[i] = (struct pmupipe_ioc_event) {
			.size = sizeof(selection->events[i]),
			.code = CYCLES,
			.uid = EVENT_UID(i),
		};
}

static inline int select_cycles(int fd, __u64 cpus, __u64 period_ns, unsigned int nr_events)
{
	struct selection selection;

	selection_init(&selection, cpus, period_ns, nr_events);
	return call(fd, PMUPIPE_IOC_SELECT, &selection.request);
}

static inline int open_device(void)
{
	int fd = open(DEVICE, O_RDWR | O_CLOEXEC);

	REQUIRE(fd >= 0);
	return fd;
}

static inline unsigned int nr_counters(int fd)
{
	struct pmupipe_ioc_pmu pmu = { .size = sizeof(pmu) };

	REQUIRE(!call(fd, PMUPIPE_IOC_PMU, &pmu));
	return pmu.out_nr_counters;
}

/* A common event that the cores do not have. Selecting it takes no counter. */
static inline unsigned int lacking_event(int fd)
{
	struct pmupipe_ioc_pmu pmu = { .size = sizeof(pmu) };

	REQUIRE(!call(fd, PMUPIPE_IOC_PMU, &pmu) && ~pmu.out_common_events);
	return __builtin_ctzll(~pmu.out_common_events);
}

static inline struct pmupipe_ioc_stats stats_of(const struct capture *capture, unsigned int cpu)
{
	struct pmupipe_ioc_stats stats = { .size = sizeof(stats), .cpu = cpu };

	REQUIRE(!call(capture->fd, PMUPIPE_IOC_STATS, &stats));
	return stats;
}

static inline void *map_part(const struct capture *capture, unsigned int cpu, __u64 offset,
			     size_t bytes, int protection)
{
	return mmap(NULL, bytes, protection, MAP_SHARED, capture->fd,
		    cpu * capture->layout.out_map_stride + offset);
}

static inline void map_ring(struct capture *capture, unsigned int cpu)
{
	const struct pmupipe_ioc_rings *layout = &capture->layout;
	struct ring *ring = &capture->ring[cpu];

	ring->consumer = map_part(capture, cpu, layout->out_consumer_offset, getpagesize(),
				  PROT_READ | PROT_WRITE);
	ring->producer = map_part(capture, cpu, layout->out_producer_offset, getpagesize(),
				  PROT_READ);
	ring->data = map_part(capture, cpu, layout->out_data_offset, 2 * layout->ring_bytes,
			      PROT_READ);
	REQUIRE(ring->consumer != MAP_FAILED && ring->producer != MAP_FAILED &&
		ring->data != MAP_FAILED);
}

/* Opens the device, and maps a ring for each of @cpus. */
static inline void capture_open(struct capture *capture, __u64 cpus, __u32 ring_bytes,
				__u32 watermark_bytes)
{
	*capture = (struct capture) {
		.fd = open_device(),
		.layout = {
			.size = sizeof(capture->layout),
			.cpus = cpu_set_of(&cpus),
			.ring_bytes = ring_bytes,
			.watermark_bytes = watermark_bytes,
		},
	};
	REQUIRE(!call(capture->fd, PMUPIPE_IOC_RINGS, &capture->layout));
	for (unsigned int cpu = 0; cpu < MAX_CPUS; cpu++)
		if (cpus & CPU(cpu))
			map_ring(capture, cpu);
}

static inline void capture_unmap(struct capture *capture)
{
	for (struct ring *ring = capture->ring; ring < capture->ring + MAX_CPUS; ring++) {
		if (!ring->data)
			continue;
		munmap(ring->consumer, getpagesize());
		munmap((void *)ring->producer, getpagesize());
		munmap((void *)ring->data, 2 * capture->layout.ring_bytes);
		ring->data = NULL;
	}
}

static inline void capture_close(struct capture *capture)
{
	capture_unmap(capture);
	close(capture->fd);
	capture->fd = -1;
}

static inline void capture_start(const struct capture *capture)
{
	REQUIRE(!control(capture->fd, PMUPIPE_IOC_START));
}

static inline void capture_stop(const struct capture *capture)
{
	REQUIRE(!control(capture->fd, PMUPIPE_IOC_STOP));
}

static inline void capture_cycles(const struct capture *capture, __u64 cpus, __u64 period_ns,
				  unsigned int nr_events)
{
	REQUIRE(!select_cycles(capture->fd, cpus, period_ns, nr_events));
	capture_start(capture);
}

static inline bool readable(const struct capture *capture, int timeout_ms)
{
	struct pollfd request = { .fd = capture->fd, .events = POLLIN };

	REQUIRE(poll(&request, 1, timeout_ms) >= 0);
	return request.revents & POLLIN;
}

static inline __u64 ring_head(const struct ring *ring)
{
	return __atomic_load_n(&ring->producer->head, __ATOMIC_ACQUIRE);
}

static inline __u64 ring_unread(const struct ring *ring)
{
	return ring_head(ring) - ring->tail;
}

static inline void ring_set_tail(struct ring *ring, __u64 tail)
{
	__atomic_store_n(&ring->consumer->tail, tail, __ATOMIC_RELEASE);
}

/* Waiting for progress instead of for a time keeps a loaded host out of it. */
static inline void await_samples(const struct capture *capture, unsigned int cpu, __u64 more)
{
	__u64 wanted = stats_of(capture, cpu).out_samples + more;

	AWAIT(stats_of(capture, cpu).out_samples >= wanted);
}

static inline void await_loss(const struct capture *capture, unsigned int cpu, __u64 more)
{
	__u64 wanted = stats_of(capture, cpu).out_lost + more;

	AWAIT(stats_of(capture, cpu).out_lost >= wanted);
}

#endif
