/* SPDX-License-Identifier: MIT */
/* Other processes, as /proc shows them. */
#ifndef UTIL_PROCESS_H
#define UTIL_PROCESS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* A thread, or a whole process. */
struct proc_task {
	pid_t id;
	pid_t own_id;		/* in its own namespace */
	uint32_t filters;	/* of seccomp; for a process, the most that a thread has */
};

struct process_stat {
	pid_t pid;
	pid_t parent;
	long flags;
	long threads;
	char comm[16];
};

typedef void task_visit_fn(const struct proc_task *task, void *context);

/* All zero if there is no such process. */
struct process_stat process_read_stat(pid_t pid);
void process_visit_all(void (*visit)(pid_t pid, void *context), void *context);
void process_visit_tasks(pid_t pid, task_visit_fn *visit, void *context);
struct proc_task process_summary(pid_t pid);
/* False only if it is known to map no file with @name in its path. */
bool process_may_map(pid_t pid, const char *name);
/* True of one that is out of our reach, too. */
bool process_has_thread(pid_t pid, pid_t tid);
/* Whether @uid runs @ancestor or one of its descendants. */
bool process_tree_has_user(pid_t ancestor, uid_t uid);
/* True of @ancestor itself, too. */
bool process_descends_from(pid_t pid, pid_t ancestor);

#endif
