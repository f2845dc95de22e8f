/* SPDX-License-Identifier: MIT */
#ifndef READ_DUMP_PACKETS_H
#define READ_DUMP_PACKETS_H

#include "capture.h"

/* Prints a client's packet. @clients starts as NULL, and is freed with tdestroy() and free(). */
void dump_packet(struct capture *capture, void **clients, struct item *item);

#endif
