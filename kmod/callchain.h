/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUPIPE_CALLCHAIN_H
#define PMUPIPE_CALLCHAIN_H

#include "pmupipe_packet.h"

/* Two addresses of 52 bits are at most 2^50 instructions apart, and a byte holds seven bits. */
#define PMUPIPE_CALLCHAIN_MAX	(PMUPIPE_MAX_STACK_DEPTH * 8)

u8 *pmupipe_callchain_write(u8 *to, u64 ip);

#endif
