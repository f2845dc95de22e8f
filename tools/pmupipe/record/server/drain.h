/* SPDX-License-Identifier: MIT */
#ifndef RECORD_SERVER_DRAIN_H
#define RECORD_SERVER_DRAIN_H

#include <stddef.h>

/*
 * Arm NN 20.08 aborts when its server closes. Hands the descriptors over to a
 * detached process that reads each to its end, and then exits.
 */
void drain_until_closed(int *fds, size_t nr_fds);

#endif
