// SPDX-License-Identifier: MIT
/* What a tracepoint of LTTng-UST costs, with one number in it. */
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
/* As LTTng's own headers find it: from uapi/, which is on the path. */
#define LTTNG_UST_TRACEPOINT_INCLUDE "../tools/bench/peers/lttng_provider.h"
#include "../edges.h"
#include "lttng_provider.h"

static void two_tracepoints(void)
{
	lttng_ust_tracepoint(bench, edge, 1);
	lttng_ust_tracepoint(bench, edge, 0);
}

int main(void)
{
	time_edges(two_tracepoints, 2);
	return 0;
}
