// SPDX-License-Identifier: GPL-2.0-only
/* at_priority N CMD...: runs CMD at that real-time priority, or with 0 as an ordinary task. */
#include <err.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	struct sched_param param = { (int)strtol(argv[1], NULL, 10) };

	if (sched_setscheduler(0, param.sched_priority ? SCHED_FIFO : SCHED_OTHER, &param))
		err(EXIT_FAILURE, "priority %s", argv[1]);
	execvp(argv[2], argv + 2);
	err(EXIT_FAILURE, "%s", argv[2]);
}
