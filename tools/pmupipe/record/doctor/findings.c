// SPDX-License-Identifier: MIT
#include <stdio.h>

#include "findings.h"
#include "record/perf/machine.h"
#include "util/memory.h"
#include "util/terminal.h"

#define VERDICT_WIDTH	9
#define SUBJECT_WIDTH	14

static bool problem_found;

void finding(enum verdict verdict, const char *subject, const char *pattern, ...)
{
	static const char *const words[] = { "ok", "note", "PROBLEM" };
	char *label = format("%-*s%s", VERDICT_WIDTH, words[verdict], subject);
	char *text = format_arguments(pattern);

	print_paragraph(label, VERDICT_WIDTH + SUBJECT_WIDTH, "%s", text);
	fflush(stdout);
	free(label);
	free(text);
	problem_found |= verdict == VERDICT_PROBLEM;
}

bool check_everything(void)
{
	struct pmupipe_device *device;
	const struct pmupipe_pmu *pmu;
	struct machine machine;

	machine_probe(&machine);
	device = check_module(machine.access ? VERDICT_NOTE : VERDICT_PROBLEM);
	check_perf(&machine, device && pmupipe_device_pmu_at(device, 0));
	machine_free(&machine);
	for (unsigned int i = 0; device && (pmu = pmupipe_device_pmu_at(device, i)); i++)
		check_pmu(device, pmu);
	check_user_reads(device);
	pmupipe_device_close(device);
	check_io_uring();
	check_socket();
	return !problem_found;
}
