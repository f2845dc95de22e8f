// SPDX-License-Identifier: MIT
#include "commands.h"
#include "record/doctor/findings.h"
#include "util/options.h"

static const struct syntax syntax = {
	"Usage: pmupipe doctor\n"
	"Checks that this machine can record, and that it counts correctly. Gives the fix\n"
	"for each problem, and exits with 1 if there is any.\n",
	":h",
	(const struct option[]) {
		{ "help", no_argument, NULL, 'h' },
		{},
	},
};

int cmd_doctor(int argc, char **argv)
{
	next_option(argc, argv, &syntax);
	if (optind < argc)
		errx(EXIT_USAGE, "'%s' is one argument too many: doctor takes none", argv[optind]);
	return check_everything() ? EXIT_SUCCESS : EXIT_FAILURE;
}
