/* SPDX-License-Identifier: MIT */
/* The kernel's perf events as a source, for where the module cannot be had. */
#ifndef RECORD_PERF_PERF_H
#define RECORD_PERF_PERF_H

#include "record/source.h"

/* NULL if they are forbidden, and then @why, to be freed, has the cause and the fix. */
struct source *perf_source_open(char **why);

#endif
