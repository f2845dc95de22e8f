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
	const struct pmupipe_pmu *pmu;
	struct pmupipe_device *device;

	next_option(argc, argv, &syntax);
	if (optind < argc)
		errx(EXIT_USAGE, "'%s' is one argument too many: doctor takes none", argv[optind]);

	device = check_module();
	for (unsigned int i = 0; device && (pmu = pmupipe_device_pmu_at(device, i)); i++)
		check_pmu(device, pmu);
	check_user_reads(device);
	pmupipe_device_close(device);
	check_io_uring();
	check_socket();
	return any_problem_found() ? EXIT_FAILURE : EXIT_SUCCESS;
}
