/* SPDX-License-Identifier: MIT */
#ifndef PMUPIPE_DEVICE_DEVICE_H
#define PMUPIPE_DEVICE_DEVICE_H

#include <errno.h>
#include <pmupipe.h>
#include <sys/ioctl.h>

#include "base/sized.h"
#include "codec/events.h"
#include "codec/ring_decoder.h"
#include "cpus.h"

struct pmupipe_core_pmu {
	struct pmupipe_pmu public;	/* first: the public calls get a pointer to it */
	struct pmupipe_ioc_pmu raw;
	struct pmupipe_cpus cpus;
	char own_name[2 * PMUPIPE_PMU_NAME_BYTES];	/* if types share a driver */
};

struct pmupipe_ring {
	struct pmupipe_ring_consumer *consumer;
	const struct pmupipe_ring_producer *producer;
	const uint8_t *data;	/* mapped twice, so that it never wraps under a reader */
	uint64_t tail;
	unsigned int cpu;
	struct pmupipe_ring_decoder decoder;
};

/* The state of pmupipe_device_next(). */
struct pmupipe_cursor {
	struct pmupipe_ring_item item;	/* first, as is its sample */
	struct pmupipe_reader unread;	/* of the ring before @next_ring */
	unsigned int next_ring;
	unsigned int nr_cpus;
};

struct pmupipe_device {
	int fd;
	uint64_t features;
	unsigned int nr_cpus;
	struct pmupipe_core_pmu *pmus;
	unsigned int nr_pmus;

	/* By id. On CPU n, an event's uid is id * nr_cpus + n. */
	struct pmupipe_event *events;
	unsigned int nr_events;
	uint8_t braces[PMUPIPE_MAX_EVENTS];	/* the groups of the selection, as written */
	char selected_events[PMUPIPE_MAX_EVENTS * PMUPIPE_EVENT_TEXT_BYTES];
	char *selected_cpus;

	struct pmupipe_ring *rings;
	unsigned int nr_rings;
	size_t ring_bytes;
	bool overwrites;
	unsigned int switch_flags;	/* PMUPIPE_SWITCHES_* */
	struct pmupipe_cursor cursor;

	struct pmupipe_error error;
};

static inline int pmupipe_ioctl(const struct pmupipe_device *device, unsigned long command,
				void *argument)
{
	return ioctl(device->fd, command, argument) ? -errno : 0;
}

static inline struct pmupipe_cpu_set pmupipe_cpu_set_of(struct pmupipe_cpus *cpus)
{
	return (struct pmupipe_cpu_set) { .bits = (uintptr_t)cpus, .bytes = sizeof(*cpus) };
}

/* All that the ring holds now. */
static inline struct pmupipe_reader pmupipe_ring_peek(const struct pmupipe_device *device,
						      const struct pmupipe_ring *ring)
{
	/* The head before the packets. Pairs with the module's release of it. */
	uint64_t head = __atomic_load_n(&ring->producer->head, __ATOMIC_ACQUIRE);

	return (struct pmupipe_reader) {
		.data = ring->data + (ring->tail & (device->ring_bytes - 1)),
		.size = head - ring->tail,
	};
}

/* Hands everything before the tail back to the module. */
static inline void pmupipe_ring_release(struct pmupipe_ring *ring)
{
	/* Our reads before the tail. Pairs with the module's acquire of it. */
	__atomic_store_n(&ring->consumer->tail, ring->tail, __ATOMIC_RELEASE);
}

/*
 * Returns a new close-on-exec descriptor for PMUPIPE_IOC_READ_COUNTS, which the
 * caller closes, or a negative errno. -EOPNOTSUPP: the module cannot offer it.
 */
int pmupipe_device_open_counts(struct pmupipe_device *device);

/* pmupipe_device_record_switches(), with any of PMUPIPE_SWITCHES_*. */
int pmupipe_device_set_switches(struct pmupipe_device *device, unsigned int flags);

/* For those that need the kernel's tracepoints. Returns 0 or -EOPNOTSUPP. */
int pmupipe_device_require(struct pmupipe_device *device, uint64_t feature);
void pmupipe_name_core_types(struct pmupipe_device *device);
void pmupipe_device_unmap(struct pmupipe_device *device);
/* False only if the cores say that they lack it. */
bool pmupipe_pmu_has(const struct pmupipe_core_pmu *pmu, uint32_t code);
/* Also by what we know of the cores. A raw code is the user's own word against that. */
enum pmupipe_support pmupipe_pmu_support(const struct pmupipe_core_pmu *pmu,
					 const struct pmupipe_event *event);

/* For a failure of which the errno says all. Returns @err. */
int pmupipe_device_fail(struct pmupipe_device *device, int err, const char *action);

#endif
