/* SPDX-License-Identifier: MIT */
/* A device's rings as the items of a capture, with no file in between. */
#ifndef COMMANDS_LIVE_H
#define COMMANDS_LIVE_H

#include "read/capture.h"

typedef void item_handler(void *context, const struct item *item);

/* Describes the events that have been selected, and nothing else. */
void live_describe(struct description *description, const struct pmupipe_device *device);
/* Consumes all that the rings hold now. */
void live_drain(struct pmupipe_device *device, item_handler *handle, void *context);

#endif
