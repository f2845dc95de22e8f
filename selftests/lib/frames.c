// SPDX-License-Identifier: GPL-2.0-only
/* frames FRAMES INSTRUCTIONS: in each frame, a short span and one of that many instructions. */
#include <err.h>
#include <pmupipe.h>
#include <stdlib.h>

#include "known_loop.h"

static void step(const char *name, unsigned long instructions)
{
	PMUPIPE_SPAN(name);

	known_loop(instructions);
}

int main(int argc, char **argv)
{
	if (argc != 3)
		errx(EXIT_FAILURE, "usage: frames FRAMES INSTRUCTIONS");
	for (unsigned long left = strtoul(argv[1], NULL, 10); left; left--) {
		PMUPIPE_SPAN("frame");

		step("decode", 1000000);
		step("conv", strtoul(argv[2], NULL, 10));
	}
	return 0;
}
