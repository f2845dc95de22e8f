/* SPDX-License-Identifier: MIT */
/* The kernel module as a source. Only this directory and the doctor's know its device. */
#ifndef RECORD_MODULE_MODULE_H
#define RECORD_MODULE_MODULE_H

#include "device/device.h"
#include "record/source.h"

#define NO_PMU_ADVICE \
	"the kernel found no core PMU: in a virtual machine enable the virtual PMU or choose an instance type that has one, on a board check the device tree's pmu node; 'record --no-pmu' needs none"

struct module_source {
	struct source source;
	struct pmupipe_device *device;
};

static inline struct pmupipe_device *device_of(const struct source *source)
{
	return ((const struct module_source *)source)->device;
}

/* NULL unless it has a PMU to sample, and then @why_not, to be freed, has the cause and the fix. */
struct source *module_source_open(char **why_not);
/* The cause and the fix, for an error of pmupipe_device_open(). */
const char *explain_open_error(int err);
/* Ends the program with the device's own message if @result is an error. */
void check_device(const struct pmupipe_device *device, int result);
/* Rules out the direct way where the device knows it to be unsafe. */
void module_check_span_ways(const struct pmupipe_device *device, struct pmupipe_span_setup *setup);

void module_prepare(struct source *source, const struct record_settings *settings);
void module_set_triggers(struct source *source, struct conditions *conditions);

#endif
