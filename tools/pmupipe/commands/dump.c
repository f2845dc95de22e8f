// SPDX-License-Identifier: MIT
#include "commands.h"
#include "read/reader.h"
#include "util/options.h"

static const struct syntax syntax = {
	"Usage: pmupipe dump [FILE]\n"
	"Prints the packets of a capture (" DEFAULT_CAPTURE "; - is standard input), a line each.\n"
	"Timestamps are nanoseconds of CLOCK_MONOTONIC_RAW, or of a client's own clock.\n",
	":h",
	(const struct option[]) {
		{ "help", no_argument, NULL, 'h' },
		{},
	},
};

int cmd_dump(int argc, char **argv)
{
	next_option(argc, argv, &syntax);
	dump_capture(capture_operand(argc, argv));
	return EXIT_SUCCESS;
}
