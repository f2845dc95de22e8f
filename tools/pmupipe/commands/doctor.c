// SPDX-License-Identifier: MIT
#include "commands.h"
#include "options.h"
#include "record/doctor/findings.h"

int cmd_doctor(int argc, char **argv)
{
	const struct command_option options[] = {
		OPT_PROSE("Usage: pmupipe doctor\n"
			  "Checks that this machine can record, and that it counts correctly. Gives the fix\n"
			  "for each problem, and exits with 1 if there is any."),
		{},
	};
	const char *operand = *parse_options(argc, argv, options, false);

	if (operand)
		errx(EXIT_USAGE, "'%s' is one argument too many: doctor takes none", operand);
	return check_everything() ? EXIT_SUCCESS : EXIT_FAILURE;
}
