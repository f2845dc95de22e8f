// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "log.h"

void runtime_log(char mark, const char *pattern, ...)
{
	const char *path = secure_getenv(RUNTIME_LOG_VARIABLE);
	char line[1024] = { mark };
	int saved_errno = errno, fd;
	va_list arguments;
	size_t length;

	va_start(arguments, pattern);
	vsnprintf(line + 1, sizeof(line) - 1, pattern, arguments);
	va_end(arguments);
	length = strcspn(line, "\n");
	line[length] = '\n';

	/* Once the recorder has gone, another process may have its id, and any file there. */
	fd = path ? open(path, O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY | O_CLOEXEC) : -1;
	if (fd >= 0 && fcntl(fd, F_GET_SEALS) == (F_SEAL_SEAL | F_SEAL_SHRINK))
		(void)!write(fd, line, length + 1);
	if (fd >= 0)
		close(fd);
	errno = saved_errno;
}
