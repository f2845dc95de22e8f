// SPDX-License-Identifier: GPL-2.0-only
/*
 * hold_counters now|later CPUS CODE COUNT CMD...: runs CMD while COUNT pinned perf
 * events, as a watchdog has one, count CODE on each CPU of the mask CPUS. With "later"
 * they wait for SIGUSR1; CMD finds whom to send that in $HOLDER.
 */
#include <err.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static void hold(int cpu, unsigned long code, int disabled)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_RAW,
		.size = sizeof(attr),
		.config = code,
		.pinned = 1,
		.disabled = disabled,
	};

	if (syscall(SYS_perf_event_open, &attr, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC) < 0)
		err(EXIT_FAILURE, "no event on CPU %d", cpu);
}

int main(int argc, char **argv)
{
	char holder[16];
	sigset_t awaited, before;
	int status;

	if (argc < 6)
		errx(EXIT_FAILURE, "usage: hold_counters now|later CPUS CODE COUNT CMD...");
	for (unsigned long cpus = strtoul(argv[2], NULL, 0); cpus; cpus &= cpus - 1)
		for (unsigned long left = strtoul(argv[4], NULL, 0); left; left--)
			hold(__builtin_ctzl(cpus), strtoul(argv[3], NULL, 0),
			     !strcmp(argv[1], "later"));
	/* Or CMD could go on for a time slice after its signal. */
	if (!strcmp(argv[1], "later") &&
	    sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK, &(struct sched_param) { 1 }))
		err(EXIT_FAILURE, "no real-time priority");
	sigemptyset(&awaited);
	sigaddset(&awaited, SIGUSR1);
	sigaddset(&awaited, SIGCHLD);
	sigprocmask(SIG_BLOCK, &awaited, &before);
	snprintf(holder, sizeof(holder), "%d", getpid());
	setenv("HOLDER", holder, 1);

	if (!fork()) {
		sigprocmask(SIG_SETMASK, &before, NULL);
		execvp(argv[5], argv + 5);
		err(EXIT_FAILURE, "%s", argv[5]);
	}
	while (sigwaitinfo(&awaited, NULL) == SIGUSR1)
		prctl(PR_TASK_PERF_EVENTS_ENABLE);
	if (wait(&status) < 0)
		err(EXIT_FAILURE, "wait");
	return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;
}
