// SPDX-License-Identifier: MIT
/* bench-span [perf]: what the edge of a span costs, or else a read() of a perf group. */
#include <err.h>
#include <linux/perf_event.h>
#include <pmupipe.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "edges.h"

#define NR_EVENTS	4

static int leader = -1;

static void span(void)
{
	PMUPIPE_SPAN("conv1");

	asm volatile("");
}

static void read_group(void)
{
	uint64_t values[1 + NR_EVENTS];

	if (read(leader, values, sizeof(values)) != sizeof(values))
		err(EXIT_FAILURE, "read");
}

static void open_group(void)
{
	static const uint64_t codes[NR_EVENTS] = { 0x11, 0x08, 0x23, 0x24 };

	for (int i = 0; i < NR_EVENTS; i++) {
		struct perf_event_attr attributes = {
			PERF_TYPE_RAW, sizeof(attributes), codes[i],
			.read_format = PERF_FORMAT_GROUP,
		};
		int fd = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, leader, 0);

		if (fd < 0)
			err(EXIT_FAILURE, "perf_event_open");
		leader = i ? leader : fd;
	}
}

int main(int argc, char **argv)
{
	if (argc > 1) {
		open_group();
		time_edges(read_group, 1);
	} else {
		time_edges(span, 2);
	}
	return 0;
}
