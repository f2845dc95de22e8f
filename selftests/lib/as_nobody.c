// SPDX-License-Identifier: GPL-2.0-only
/* as_nobody CMD...: runs CMD without privileges. */
#include <err.h>
#include <grp.h>
#include <stdlib.h>
#include <unistd.h>

#define NOBODY	65534

int main(int argc, char **argv)
{
	if (setgroups(0, NULL) || setgid(NOBODY) || setuid(NOBODY))
		err(EXIT_FAILURE, "cannot become nobody");
	execvp(argv[1], argv + 1);
	err(EXIT_FAILURE, "%s", argv[1]);
}
