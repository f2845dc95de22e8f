/* SPDX-License-Identifier: MIT */
#ifndef RECORD_MODULE_SELECT_H
#define RECORD_MODULE_SELECT_H

#include <pmupipe.h>

#include "record/settings.h"

/* Returns the device with its counters taken and its rings mapped, or ends the program. */
struct pmupipe_device *sampling_prepare(const struct record_settings *settings);

#endif
