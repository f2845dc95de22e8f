/* SPDX-License-Identifier: MIT */
/* The names that one core type knows: ours, overlaid with those of its specs. */
#ifndef MODEL_METRICS_CATALOG_H
#define MODEL_METRICS_CATALOG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NAME_LETTERS	"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"
/* Leaves room in an event's name for a modifier and a code. */
#define MAX_NAME_LENGTH		48
#define MAX_CATALOG_TERMS	8192
#define TOPDOWN_GROUP		"topdown"

enum term_kind { TERM_EVENT, TERM_METRIC, TERM_GROUP };

/* In a catalog, no text is NULL. */
struct term {
	enum term_kind kind;
	const char *name;
	const char *description;
	const char *definition;	/* a metric's formula, or a group's metrics as "a,b" */
	const char *units;
	const char *next;	/* the same kind of list: what follows it in the top-down tree */
	uint32_t code;		/* of an event */
};

/* Starts as all zero. Its events are only those of specs. The library has the common ones. */
struct catalog {
	struct term *terms;
	size_t nr;
};

struct catalog_event {
	const char *name;	/* NULL if there is none */
	uint32_t code;
	bool is_common;		/* the library knows it by this name, with this code */
};

void catalog_free(struct catalog *catalog);
/* Copies @term, in place of any of that kind and name. False if it is unfit, or too many. */
bool catalog_add(struct catalog *catalog, struct term term);

/* Names are in any letter case. */
const struct term *catalog_find(const struct catalog *catalog, enum term_kind kind,
				const char *name);
struct catalog_event catalog_event(const struct catalog *catalog, const char *name);

/* Whether top-down on that core divides slots. Otherwise it has only stalled cycles. */
bool core_has_slots(uint32_t midr);
/* With @hides_slots, the topdown group is that of a core without slots. */
void catalog_add_built_in(struct catalog *catalog, uint32_t midr, bool hides_slots);

#endif
