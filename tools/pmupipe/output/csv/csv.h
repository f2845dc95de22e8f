/* SPDX-License-Identifier: MIT */
/* The cells of a table. Each of these begins with its comma. */
#ifndef OUTPUT_CSV_CSV_H
#define OUTPUT_CSV_CSV_H

#include <inttypes.h>

#include "output/output.h"

/* Any bytes, as nothing but text. */
void csv_text(FILE *out, const char *bytes);
/* Empty unless it @is_known. */
void csv_number(FILE *out, bool is_known, uint64_t number);
/* Its pid and tid: 0 for the idle task, and empty unless it is a thread otherwise. */
void csv_owner(FILE *out, struct owner owner);
/* Titles: for each of the first @nr events, its name after each of the prefixes up to a NULL. */
void csv_event_titles(FILE *out, const struct description *description, size_t nr, ...);

#endif
