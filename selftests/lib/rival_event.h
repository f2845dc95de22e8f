/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RIVAL_EVENT_H
#define RIVAL_EVENT_H

#include "raw_device.h"

#include <linux/perf_event.h>
#include <sys/syscall.h>

/* Disabled. Once enabled it outranks the events that were selected after this call. */
static inline int open_rival_event(unsigned int cpu)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_RAW,
		.size = sizeof(attr),
		.config = CYCLES,
		.pinned = 1,
		.disabled = 1,
	};
	int fd = syscall(SYS_perf_event_open, &attr, -1, cpu, -1, 0);

	REQUIRE(fd >= 0);
	return fd;
}

#endif
