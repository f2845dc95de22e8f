/* SPDX-License-Identifier: MIT */
#ifndef PMUPIPE_PROFILER_PUBLISHER_H
#define PMUPIPE_PROFILER_PUBLISHER_H

#include "producer/source.h"

/* For the default service. */
extern struct pmupipe_source pmupipe_span_source;

#endif
