/* SPDX-License-Identifier: MIT */
/* LTTng includes this several times over. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER bench

#if !defined(BENCH_LTTNG_PROVIDER_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define BENCH_LTTNG_PROVIDER_H

#include <lttng/tracepoint.h>

LTTNG_UST_TRACEPOINT_EVENT(bench, edge, LTTNG_UST_TP_ARGS(int, span),
			   LTTNG_UST_TP_FIELDS(lttng_ust_field_integer(int, span, span)))

#endif

#include <lttng/tracepoint-event.h>
