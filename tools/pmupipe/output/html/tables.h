/* SPDX-License-Identifier: MIT */
#ifndef OUTPUT_HTML_TABLES_H
#define OUTPUT_HTML_TABLES_H

#include <jansson.h>

#include "model/model.h"

/* Those of CPUs, threads and spans, each with as many rows as fit. */
json_t *describe_tables(const struct report *report);

#endif
