/* SPDX-License-Identifier: GPL-2.0-only */
/* The counts descriptor through bare system calls. */
#ifndef RAW_COUNTS_H
#define RAW_COUNTS_H

#include "raw_device.h"

struct reading {
	__u64 epoch;
	__u64 counted;
	__u64 values[PMUPIPE_MAX_EVENTS];
};

static inline int open_counts(int device)
{
	struct pmupipe_ioc_control request = { .size = sizeof(request) };
	int fd = ioctl(device, PMUPIPE_IOC_OPEN_COUNTS, &request);

	REQUIRE(fd >= 0);
	return fd;
}

static inline struct pmupipe_ioc_counts counts_request(struct reading *reading)
{
	return (struct pmupipe_ioc_counts) {
		.size = sizeof(struct pmupipe_ioc_counts),
		.nr_values = ARRAY_SIZE(reading->values),
		.values = (uintptr_t)reading->values,
	};
}

/* Returns 0 or the errno. */
static inline int try_counts(int fd, struct reading *reading)
{
	struct pmupipe_ioc_counts request = counts_request(reading);
	int err = call(fd, PMUPIPE_IOC_READ_COUNTS, &request);

	reading->epoch = request.out_epoch;
	reading->counted = request.out_counted;
	return err;
}

static inline struct reading read_counts(int fd)
{
	struct reading reading = {};

	REQUIRE(!try_counts(fd, &reading) && reading.epoch);
	return reading;
}

static inline int record_switches(int device, __u32 flags)
{
	struct pmupipe_ioc_switches request = { .size = sizeof(request), .flags = flags };

	return call(device, PMUPIPE_IOC_SWITCHES, &request);
}

#endif
