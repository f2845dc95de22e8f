/* SPDX-License-Identifier: MIT */
#ifndef DUMP_DUMP_H
#define DUMP_DUMP_H

#include "capture/capture.h"

/* Prints the description, then every item, a line each. */
void dump_capture(struct capture *capture);

#endif
