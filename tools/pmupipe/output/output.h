/* SPDX-License-Identifier: MIT */
/* An output is a table of functions: over the stream of records, over the whole model, or both. */
#ifndef OUTPUT_OUTPUT_H
#define OUTPUT_OUTPUT_H

#include "model/diff/gate.h"

struct output {
	struct model *model;
	FILE *out;
	bool flat;		/* spans by name, and not as a tree */
	bool all;		/* the text leaves nothing out */
	const char *path;	/* of the capture. It and the next six are for a report */
	unsigned int sections;	/* as from report_parse_sections(), or 0 */
	unsigned int top;	/* rows in a table, or 0 */
	const char *sort;	/* or NULL */
	const char **groups;	/* patterns */
	size_t nr_groups;
	bool has_chosen_metrics;
	uint64_t client;	/* for a format that is of one */
	bool has_data;		/* beyond a heading */
};

struct output_format {
	const char *name;
	const char *table;	/* or NULL */
	bool is_of_client;
	bool is_binary;
	const char *summary;
	const char *lack;	/* what a capture has none of if there is no data, and the fix */
	size_t size;		/* of its own state, which begins with a &struct output; or 0 */
	/* Any of these may be NULL. Their context is that state. */
	void (*begin)(void *context);
	struct observer observer;
	void (*end)(void *context);	/* the model is complete */
};

/* Offers a format to "pmupipe export", with no mention of it in any other file. */
#define EXPORT_FORMAT(id, ...)								\
	static const struct output_format id = { __VA_ARGS__ };				\
	static const struct output_format *const id##_entry				\
		__attribute__((used, section("export_formats"))) = &(id)

/* The linker gathers the entries, and names their ends. */
extern const struct output_format *const first_format[] __asm__("__start_export_formats");
extern const struct output_format *const end_of_formats[] __asm__("__stop_export_formats");

/* NULL past the last. */
const struct output_format *export_format_at(size_t index);
/* Loads the model while it writes. Returns whether there was any data. */
bool output_write(const struct output_format *format, struct output output);

/* The reports, of a model that has been loaded. */
void report_print_text(const struct output *output);
/* Ends the program unless each is a section of the text. */
unsigned int report_parse_sections(const char *list);
void report_print_json(const struct output *output);
void report_print_page(const struct output *output);

/* Without @all, it leaves out the shorter spans that are within their limits. */
void diff_print_text(const struct comparison *comparison, const struct gate *gate, bool all);
/* A key, once released, stays. */
void diff_print_json(const struct comparison *comparison, const struct gate *gate);

#endif
