/* SPDX-License-Identifier: MIT */
/* The report as one page of HTML that needs nothing else. */
#ifndef OUTPUT_HTML_PAGE_H
#define OUTPUT_HTML_PAGE_H

#include "model/model.h"

/* The text of dygraphs, to be freed. Ends the program if that is not installed. */
char *page_load_chart_library(void);
/* Reads the report's capture again. */
void page_write(const struct report *report, const char *chart_library, FILE *out);

#endif
