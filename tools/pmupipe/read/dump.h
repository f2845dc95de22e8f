/* SPDX-License-Identifier: MIT */
#ifndef READ_DUMP_H
#define READ_DUMP_H

#include "capture.h"

/* Prints the description, then every item, a line each. */
void dump_capture(struct capture *capture);

#endif
