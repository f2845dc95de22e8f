// SPDX-License-Identifier: MIT
#include "commands.h"
#include "options.h"
#include "read/reader.h"

int cmd_dump(int argc, char **argv)
{
	const struct command_option options[] = {
		OPT_PROSE("Usage: pmupipe dump [FILE]\n"
			  "Prints the packets of a capture (" DEFAULT_CAPTURE
			  "; - is standard input), a line each.\n"
			  "Timestamps are nanoseconds of CLOCK_MONOTONIC_RAW, or of a\n"
			  "client's own clock."),
		{},
	};

	dump_capture(capture_operand("dump", parse_options(argc, argv, options, false)));
	return EXIT_SUCCESS;
}
