// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "memory.h"
#include "process.h"

/* Pids are reused, so a chain of parents might be a loop. */
#define MAX_GENERATIONS	1000

/* 0 if there is no such process. */
static pid_t process_parent(pid_t pid)
{
	char *path = format("/proc/%d/stat", pid), line[256] = "";
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	const char *name_end;

	free(path);
	if (fd < 0)
		return 0;
	/* "pid (name) state parent ...", where the name may hold anything. */
	name_end = read(fd, line, sizeof(line) - sizeof(") S ")) > 0 ? strrchr(line, ')') : NULL;
	close(fd);
	return name_end ? (pid_t)strtol(name_end + strlen(") S "), NULL, 10) : 0;
}

bool process_descends_from(pid_t pid, pid_t ancestor)
{
	for (int i = 0; pid > 0 && pid != ancestor && i < MAX_GENERATIONS; i++)
		pid = process_parent(pid);
	return pid == ancestor;
}
