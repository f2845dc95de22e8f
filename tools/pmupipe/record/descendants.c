// SPDX-License-Identifier: MIT
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "descendants.h"
#include "util/memory.h"

/* The kernel's flags of a task. */
#define PF_EXITING	0x04
#define PF_FORKNOEXEC	0x40

/* As after "cmd & exec pmupipe". */
static struct descendants inherited;

/* A process whose main thread has exited looks like a zombie, but for its other threads. */
static void add_if_running(struct descendants *running, struct process_stat task)
{
	if (task.pid && (!(task.flags & PF_EXITING) || task.threads > 1))
		*append(running->all, running->nr) = task;
}

/* The process that drains clients is a fork of ours, and renames itself only once it runs. */
static bool is_of_command(const struct process_stat *child, const struct process_stat *self)
{
	for (size_t i = 0; i < inherited.nr; i++)
		if (inherited.all[i].pid == child->pid)
			return false;
	return !(child->flags & PF_FORKNOEXEC) ||
	       (strcmp(child->comm, self->comm) != 0 &&
		strcmp(child->comm, "pmupipe-drain") != 0);
}

struct descendants descendants_find(void)
{
	struct descendants found = {};
	struct descendants running = {};
	struct process_stat self;
	siginfo_t child;

	/* Mostly there is no child, which spares the walk. */
	if (waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT))
		return found;

	self = process_read_stat(getpid());
	for_each_pid(pid, ALL_PROCESSES)
		add_if_running(&running, process_read_stat(*pid));
	for (size_t done = 0; done <= found.nr; done++) {
		pid_t parent = done ? found.all[done - 1].pid : self.pid;

		for (size_t i = 0; i < running.nr; i++) {
			struct process_stat *task = &running.all[i];

			if (task->parent != parent ||
			    (!done && !is_of_command(task, &self)))
				continue;
			*append(found.all, found.nr) = *task;
			/* Pids are reused, so the parents might form a loop. */
			task->parent = 0;
		}
	}
	free(running.all);
	return found;
}

void descendants_adopt(void)
{
	static bool adopts;

	if (adopts)
		return;
	adopts = true;
	inherited = descendants_find();
	prctl(PR_SET_CHILD_SUBREAPER, 1);
}
