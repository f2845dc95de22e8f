// SPDX-License-Identifier: MIT
#include "commands.h"
#include "read/dump.h"
#include "read/input.h"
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
	struct capture *capture;
	const char *path;

	next_option(argc, argv, &syntax);
	path = capture_operand(argc, argv);

	capture = input_open_to_print(path);
	dump_capture(capture);
	input_close(capture, path);
	return EXIT_SUCCESS;
}
