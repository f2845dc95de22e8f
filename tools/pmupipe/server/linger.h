/* SPDX-License-Identifier: MIT */
#ifndef SERVER_LINGER_H
#define SERVER_LINGER_H

#include <stddef.h>

/*
 * Arm NN 20.08 aborts when its server closes. Hands the descriptors over to a
 * detached process that reads each to its end, and then exits.
 */
void linger(int *fds, size_t nr_fds);

#endif
