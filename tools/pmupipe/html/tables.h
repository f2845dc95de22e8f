/* SPDX-License-Identifier: MIT */
#ifndef HTML_TABLES_H
#define HTML_TABLES_H

#include <jansson.h>

#include "report/report.h"

/* Those of CPUs, threads and spans, each with as many rows as fit. */
json_t *describe_tables(const struct report *report);

#endif
