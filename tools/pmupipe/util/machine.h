/* SPDX-License-Identifier: MIT */
/* This machine's PMUs, for the commands that need them. */
#ifndef UTIL_MACHINE_H
#define UTIL_MACHINE_H

#include <pmupipe.h>

/* Ends the program, with the cause and the fix, unless there is a PMU to sample. */
struct pmupipe_device *open_device(void);
/* Ends the program with the device's own message if @result is an error. */
void check_device(const struct pmupipe_device *device, int result);

#endif
