/* SPDX-License-Identifier: MIT */
/* Which way of reading a span's counters costs less on this machine. */
#ifndef RECORD_SPAN_COST_H
#define RECORD_SPAN_COST_H

#include <stdbool.h>

#include "codec/spans.h"

/*
 * Under KVM each register traps, in the program as in the module, and a system call is
 * the least of it. A time is 0 if that way does not work.
 */
static inline bool module_is_cheaper(uint64_t direct_ns, uint64_t module_ns)
{
	return module_ns && module_ns < direct_ns;
}

/* Times both ways on this thread. The source must be sampling. */
bool span_cost_prefers_module(const struct pmupipe_span_setup *setup);

#endif
