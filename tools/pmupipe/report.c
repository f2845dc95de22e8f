// SPDX-License-Identifier: MIT
#include "capture/input.h"
#include "commands.h"
#include "report/report.h"
#include "util/options.h"

static const struct syntax syntax = {
	"Usage: pmupipe report [FILE] [--json] [--flat]\n"
	"Summarises a capture (" DEFAULT_CAPTURE "; - is standard input), or one of Arm NN's.\n"
	"\n"
	"  --json   for scripts\n"
	"  --flat   spans by name, the longest first, instead of as a tree\n",
	":h",
	(const struct option[]) {
		{ "json", no_argument, NULL, 'j' },
		{ "flat", no_argument, NULL, 'f' },
		{ "help", no_argument, NULL, 'h' },
		{},
	},
};

int cmd_report(int argc, char **argv)
{
	void (*print)(const struct report *report) = report_print_text;
	struct capture *capture;
	struct report report;
	bool flat = false;
	const char *path;
	int option;

	while ((option = next_option(argc, argv, &syntax)) != -1) {
		if (option == 'j')
			print = report_print_json;
		flat |= option == 'f';
	}
	path = capture_operand(argc, argv);

	capture = input_open(path);
	report_load(&report, capture);
	report.flat = flat;
	print(&report);
	report_free(&report);
	input_close(capture, path);
	return EXIT_SUCCESS;
}
