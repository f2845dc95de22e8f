/* SPDX-License-Identifier: MIT */
/* The halves of pmupipe_span_gate, which is one word so that an idle span is one load. */
#ifndef PMUPIPE_PROFILER_GATE_H
#define PMUPIPE_PROFILER_GATE_H

#include <pmupipe.h>

/* The service stores the low half: whether its timeline is active. */
#define PMUPIPE_GATE_LISTENING		UINT64_C(1)
/* The default service has yet to start, or to resume in a forked child. */
#define PMUPIPE_GATE_UNSTARTED		(UINT64_C(1) << 32)
/* Added for each thread that has a profiler. */
#define PMUPIPE_GATE_PROFILER		(UINT64_C(1) << 33)

static inline uint64_t pmupipe_gate(void)
{
	return __atomic_load_n(&pmupipe_span_gate, __ATOMIC_RELAXED);
}

#endif
