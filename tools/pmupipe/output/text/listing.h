/* SPDX-License-Identifier: MIT */
/* A short table of where the time went: each row once, with its share and a bar. */
#ifndef OUTPUT_TEXT_LISTING_H
#define OUTPUT_TEXT_LISTING_H

#include "report.h"

#define MAX_DETAILS	6
#define NO_PARENT	SIZE_MAX

struct entry {
	const char *name;
	uint32_t id;		/* of a thread */
	size_t parent;		/* its index, which is lower; or NO_PARENT */
	unsigned int depth;
	size_t nr_members;
	const void *subject;	/* of the first */
	uint64_t time_ns;
	uint64_t self_ns;
	uint64_t count;
	struct histogram times;
	struct row row;
	bool is_too_short;
	bool shows_members;
	double rank;
	uint64_t place;		/* in which it was added */
};

struct listing {
	const struct listing_kind *kind;
	const struct output *output;
	struct entry **entries;
	size_t nr;
	struct map by_name;
	uint64_t whole_ns;
	bool is_statistical;	/* its times and counts */
	size_t nr_events;
	size_t nr_shown;
	bool is_tree;
};

/* What may stand before a figure: for an estimate, a poor one, and a part. */
static const char listing_marks[] = "~?>";

/* One that only this kind of table has. */
struct detail {
	const char *title;
	/* NULL for none. Allocates. */
	char *(*describe)(const struct listing *listing, const struct entry *entry);
	bool is_minor;		/* it comes after the metrics */
	bool is_text;
};

struct listing_kind {
	const char *title;
	const char *count_title;
	/* @most rows will be shown at best. */
	void (*fill)(struct listing *listing, size_t most);
	struct detail details[MAX_DETAILS];
};

extern const struct listing_kind operator_listing, span_listing, function_listing, thread_listing;

void listing_init(struct listing *listing, const struct listing_kind *kind,
		  const struct output *output, size_t most);
/* The first @nr_shown, and a line for any others. Sets a bit of @marks for each that it shows. */
void listing_print(struct listing *listing, unsigned int *marks);
void listing_free(struct listing *listing);

/* For filling. The pattern of --group that matches @name, or NULL. */
const char *listing_group_of(const struct listing *listing, const char *name);
/* With @is_merged, all of one name share an entry. */
struct entry *listing_add(struct listing *listing, const char *name, const void *subject,
			  bool is_merged);
/* Takes over @row. */
void entry_add_row(const struct listing *listing, struct entry *entry, struct row row);

/* Ends the program unless the capture has that column. */
void listing_check_sort(const struct output *output);

#endif
