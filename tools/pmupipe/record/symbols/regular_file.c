// SPDX-License-Identifier: MIT
/* A recorded process chooses the path. A FIFO would block us, and opening a device has effects. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "regular_file.h"
#include "symbol.h"

int regular_file_open(char *path, int flags)
{
	int place = open(path, O_PATH | O_CLOEXEC | flags), fd = -1;
	char *own = format("/proc/self/fd/%d", place);
	struct stat file;

	if (place >= 0 && !fstat(place, &file) && S_ISREG(file.st_mode))
		fd = open(own, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (place >= 0)
		close(place);
	free(own);
	free(path);
	return fd;
}
