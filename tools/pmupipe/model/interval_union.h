/* SPDX-License-Identifier: MIT */
/* The time that intervals cover, where they may nest and come in the order of their ends. */
#ifndef MODEL_INTERVAL_UNION_H
#define MODEL_INTERVAL_UNION_H

#include <stddef.h>
#include <stdint.h>

/* Starts as all zero. Free @outermost with free(). */
struct interval_union {
	struct interval *outermost;
	size_t nr;
	size_t room;
};

/* Returns how much more is now covered. Past 65,536 in a row, that may be too little. */
uint64_t interval_union_add(struct interval_union *intervals, uint64_t start_ns, uint64_t end_ns);

#endif
