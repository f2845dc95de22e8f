// SPDX-License-Identifier: GPL-2.0-only
/* on_terminal CMD...: runs CMD on a terminal of its own, and copies that to stdout. */
#include <err.h>
#include <pty.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	int terminal, status;
	pid_t child = forkpty(&terminal, NULL, NULL, NULL);
	char buffer[4096];
	ssize_t length;

	if (child < 0)
		err(EXIT_FAILURE, "forkpty");
	if (!child) {
		execvp(argv[1], argv + 1);
		err(EXIT_FAILURE, "%s", argv[1]);
	}
	while ((length = read(terminal, buffer, sizeof(buffer))) > 0)
		fwrite(buffer, 1, length, stdout);
	waitpid(child, &status, 0);
	return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;
}
