/* SPDX-License-Identifier: MIT */
/* Other processes, as /proc shows them. */
#ifndef UTIL_PROCESS_H
#define UTIL_PROCESS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

/* A thread, or a whole process. */
struct proc_task {
	pid_t own_id;		/* in its own namespace; 0 if it is gone */
	uint32_t filters;	/* of seccomp; for a process, the most that a thread has */
};

struct process_stat {
	pid_t pid;
	pid_t parent;
	long flags;
	long threads;
	uint64_t start_ticks;
	char comm[16];
};

#define ALL_PROCESSES	(-1)
#define LINE_BYTES	4096

/* The loop must run to its end, which frees the list. */
#define for_each_pid(id, threads_of) \
	for (pid_t *id##_all = process_list(threads_of), *(id) = id##_all; \
	     *(id) || (free(id##_all), false); (id)++)

/* Of a file in /proc or /sys. Empty if it cannot be read. */
char *first_line(const char *path, char line[LINE_BYTES]);
/* All zero if there is no such process. */
struct process_stat process_read_stat(pid_t pid);
/* Allocated, and ends with 0. */
pid_t *process_list(pid_t threads_of);
struct proc_task process_read_task(pid_t tid);
struct proc_task process_summary(pid_t pid);
/* Visits the lines of /proc/PID/maps until @visit returns true. Returns whether there were any. */
bool process_visit_maps(pid_t pid, bool (*visit)(char *line, void *context), void *context);
/* False only if it is known to map no file with @name in its path. */
bool process_may_map(pid_t pid, const char *name);
/* True of one that is out of our reach, too. */
bool process_has_thread(pid_t pid, pid_t tid);
/* The process that @tid is a thread of, or 0. */
pid_t process_of_thread(pid_t tid);

/* A list of ids ends with 0, and NULL is an empty one. */
bool pid_list_has(const pid_t *list, pid_t id);
/* To an allocated one, unless it is there already. */
void pid_list_add(pid_t **list, pid_t id);
/* Whether @uid runs one of @ancestors or of their descendants. */
bool process_tree_has_user(const pid_t *ancestors, uid_t uid);
/* True of @ancestors themselves, too. */
bool process_descends_from(pid_t pid, const pid_t *ancestors);

#endif
