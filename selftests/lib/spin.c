// SPDX-License-Identifier: GPL-2.0-only
/* spin INSTRUCTIONS [--stop-parent]: executes that many in user mode, to a hundred. */
#include <err.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "known_loop.h"

int main(int argc, char **argv)
{
	if (argc < 2)
		errx(EXIT_FAILURE, "usage: spin INSTRUCTIONS [--stop-parent]");
	if (argc > 2)
		kill(getppid(), SIGSTOP);
	known_loop(strtoul(argv[1], NULL, 10));
	if (argc > 2)
		kill(getppid(), SIGCONT);
	return 0;
}
