// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/task_status.h"
#include "memory.h"
#include "process.h"

/* Pids are reused, so a chain of parents might be a loop. */
#define MAX_GENERATIONS	1000

/* The numbers of /proc/PID/stat, from the parent on. */
enum { STAT_PARENT, STAT_FLAGS = 5, STAT_THREADS = 16, STAT_START = 18, NR_STAT_FIELDS };

char *first_line(const char *path, char line[LINE_BYTES])
{
	FILE *file = fopen(path, "re");

	if (!file || !fgets(line, LINE_BYTES, file))
		*line = '\0';
	if (file)
		fclose(file);
	line[strcspn(line, "\n")] = '\0';
	return line;
}

struct process_stat process_read_stat(pid_t pid)
{
	char *path = format("/proc/%d/stat", pid), line[512] = "", *comm, *at;
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	bool is_read = fd >= 0 && read(fd, line, sizeof(line) - sizeof(") S")) > 0;
	struct process_stat task = {};
	long fields[NR_STAT_FIELDS];

	free(path);
	if (fd >= 0)
		close(fd);
	/* "pid (comm) state parent ...", where the name may hold anything. */
	comm = strchr(line, '(');
	at = strrchr(line, ')');
	if (!is_read || !comm || at < comm)
		return task;
	snprintf(task.comm, sizeof(task.comm), "%.*s", (int)(at - comm - 1), comm + 1);
	at += strlen(") S");
	for (int i = 0; i < NR_STAT_FIELDS; i++)
		fields[i] = strtol(at, &at, 10);
	task.pid = pid;
	task.parent = (pid_t)fields[STAT_PARENT];
	task.flags = fields[STAT_FLAGS];
	task.threads = fields[STAT_THREADS];
	task.start_ticks = fields[STAT_START];
	return task;
}

bool pid_list_has(const pid_t *list, pid_t id)
{
	for (; list && *list; list++)
		if (*list == id)
			return true;
	return false;
}

void pid_list_add(pid_t **list, pid_t id)
{
	size_t nr = 0;

	if (pid_list_has(*list, id))
		return;
	while (*list && (*list)[nr])
		nr++;
	*list = checked(reallocarray(*list, nr + 2, sizeof(**list)));
	(*list)[nr] = id;
	(*list)[nr + 1] = 0;
}

bool process_descends_from(pid_t pid, const pid_t *ancestors)
{
	for (int i = 0; ancestors && pid > 0 && i < MAX_GENERATIONS; i++) {
		if (pid_list_has(ancestors, pid))
			return true;
		pid = process_read_stat(pid).parent;
	}
	return false;
}

struct pid_list {
	pid_t *ids;
	size_t nr;
};

static bool add_id(int directory, const char *name, void *context)
{
	struct pid_list *list = context;
	pid_t id = (pid_t)strtol(name, NULL, 10);

	if (id > 0)
		*append(list->ids, list->nr) = id;
	return false;
}

pid_t *process_list(pid_t threads_of)
{
	char *path = threads_of == ALL_PROCESSES ? format("/proc") :
						   format("/proc/%d/task", threads_of);
	struct pid_list list = {};

	pmupipe_find_in_directory(path, "", add_id, &list);
	free(path);
	*append(list.ids, list.nr) = 0;
	return list.ids;
}

static void read_status(struct pmupipe_task_status *status, pid_t id)
{
	char *path = format("/proc/%d/status", id);

	pmupipe_status_read(status, path);
	free(path);
}

/* The last number of a line, or 0. */
static pid_t innermost_id(const struct pmupipe_task_status *status, const char *key)
{
	char *at = strstr(status->text, key);
	pid_t id = 0;

	for (at = at ? at + strlen(key) : NULL; at && *at == '\t';)
		id = (pid_t)strtol(at + 1, &at, 10);
	return id;
}

struct proc_task process_read_task(pid_t tid)
{
	struct pmupipe_task_status status;

	read_status(&status, tid);
	return (struct proc_task) {
		*status.text ? innermost_id(&status, "\nNSpid:") ?: tid : 0,
		pmupipe_status_filters(&status),
	};
}

pid_t process_of_thread(pid_t tid)
{
	struct pmupipe_task_status status;

	read_status(&status, tid);
	return innermost_id(&status, "\nTgid:");
}

struct proc_task process_summary(pid_t pid)
{
	struct proc_task process = {};

	for_each_pid(tid, pid) {
		struct proc_task task = process_read_task(*tid);

		process.own_id = *tid == pid ? task.own_id : process.own_id;
		process.filters = MAX(process.filters, task.filters);
	}
	return process;
}

bool process_visit_maps(pid_t pid, bool (*visit)(char *line, void *context), void *context)
{
	char *path = format("/proc/%d/maps", pid), *line = NULL;
	FILE *maps = fopen(path, "re");
	bool is_done = false, has_lines = false;
	size_t room = 0;

	for (; maps && !is_done && getline(&line, &room, maps) > 0; has_lines = true)
		is_done = visit(line, context);
	if (maps)
		fclose(maps);
	free(line);
	free(path);
	return has_lines;
}

struct name_search {
	const char *name;
	bool is_found;
};

static bool has_name(char *line, void *context)
{
	struct name_search *search = context;

	search->is_found = strstr(line, search->name);
	return search->is_found;
}

bool process_may_map(pid_t pid, const char *name)
{
	struct name_search search = { name };

	/* It looks empty once the main thread has left. */
	return !process_visit_maps(pid, has_name, &search) || search.is_found;
}

bool process_has_thread(pid_t pid, pid_t tid)
{
	return !syscall(SYS_tgkill, pid, tid, 0) || errno != ESRCH;
}

bool process_tree_has_user(const pid_t *ancestors, uid_t uid)
{
	struct pmupipe_task_status status;
	bool found = false;
	char *at;

	for_each_pid(pid, ALL_PROCESSES) {
		if (found || !process_descends_from(*pid, ancestors))
			continue;
		read_status(&status, *pid);
		at = strstr(status.text, "\nUid:");
		for (at = at ? at + strlen("\nUid:") : NULL; at && *at == '\t';)
			found |= strtoul(at + 1, &at, 10) == uid;
	}
	return found;
}
