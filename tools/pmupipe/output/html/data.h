/* SPDX-License-Identifier: MIT */
/* The page's data: JSON that can stand inside a script element. */
#ifndef OUTPUT_HTML_DATA_H
#define OUTPUT_HTML_DATA_H

#include "output/json/json.h"

/* Any bytes as visible text, cut to @width columns. */
json_t *data_text(const char *bytes, size_t width);
/* In base64. */
json_t *data_bytes(const void *bytes, size_t length);
/* Takes over @value. Adds it, and takes its size from @room, only if it fits. */
bool data_append(json_t *array, json_t *value, size_t *room);
void data_write(const json_t *root, FILE *out);
/* Those of the whole capture, each with as many rows as fit. */
json_t *describe_tables(const struct model *model);

/* The files of assets/, and dygraphs, as text. */
extern const char page_head[], page_style[], page_body[], page_script[], page_charts[];

/* For the time that is of no thread, or of one that has no row. */
static inline const char *name_of_rest(enum owner_kind kind)
{
	static const char *const names[] = {
		"(unattributed)", "(idle)", "(other namespaces)", "(other threads)",
	};

	return names[kind];
}

/* On the page's time axis. A span may begin before the first sample. */
static inline double data_time(uint64_t raw_ns, uint64_t origin_ns)
{
	return (double)(int64_t)(raw_ns - origin_ns);
}

#endif
