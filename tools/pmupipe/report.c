// SPDX-License-Identifier: MIT
#include "capture/input.h"
#include "commands.h"
#include "report/report.h"
#include "util/options.h"

static const struct syntax syntax = {
	"Usage: pmupipe report [FILE] [--json]\n"
	"Summarises a capture (" DEFAULT_CAPTURE "; - is standard input).\n"
	"\n"
	"  --json   for scripts\n",
	":h",
	(const struct option[]) {
		{ "json", no_argument, NULL, 'j' },
		{ "help", no_argument, NULL, 'h' },
		{},
	},
};

int cmd_report(int argc, char **argv)
{
	void (*print)(const struct report *report) = report_print_text;
	struct capture *capture;
	struct report report;
	const char *path;

	while (next_option(argc, argv, &syntax) != -1)
		print = report_print_json;
	path = capture_operand(argc, argv);

	capture = input_open(path);
	report_load(&report, capture);
	print(&report);
	report_free(&report);
	input_close(capture, path);
	return EXIT_SUCCESS;
}
