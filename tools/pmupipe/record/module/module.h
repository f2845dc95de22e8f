/* SPDX-License-Identifier: MIT */
/* This machine's PMUs, for the commands that need them. */
#ifndef RECORD_MODULE_MODULE_H
#define RECORD_MODULE_MODULE_H

#include <pmupipe.h>

#define NO_PMU_ADVICE \
	"the kernel found no core PMU: in a virtual machine enable the virtual PMU or choose an instance type that has one, on a board check the device tree's pmu node; 'record --no-pmu' needs none"

/* The cause and the fix, for an error of pmupipe_device_open(). */
const char *explain_open_error(int err);
/* Ends the program, with the cause and the fix, unless there is a PMU to sample. */
struct pmupipe_device *open_device(void);
/* Ends the program with the device's own message if @result is an error. */
void check_device(const struct pmupipe_device *device, int result);

#endif
