// SPDX-License-Identifier: GPL-2.0-only
/* Leaves a process behind that has each of perf's software events open. */
#include <err.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(void)
{
	struct perf_event_attr attr = { PERF_TYPE_SOFTWARE, sizeof(attr), .disabled = 1 };

	for (; attr.config <= PERF_COUNT_SW_DUMMY; attr.config++)
		if (syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0) < 0)
			err(EXIT_FAILURE, "software event %llu", attr.config);
	if (daemon(0, 0))
		err(EXIT_FAILURE, "daemon");
	pause();
}
