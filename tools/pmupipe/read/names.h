/* SPDX-License-Identifier: MIT */
/* What the recorder found out about addresses and cgroups. */
#ifndef READ_NAMES_H
#define READ_NAMES_H

#include "codec/names.h"
#include "codec/ring_decoder.h"
#include "record.h"
#include "util/map.h"

struct named_range {
	uint64_t pid;
	uint64_t since_ns;
	uint64_t start;
	uint64_t size;
	const struct function *function;
};

/* Starts as all zero. Functions and cgroups last as long as it does. */
struct names {
	struct map functions;		/* by object and name */
	struct map cgroups;
	struct map functions_by_id;
	struct named_range *ranges;	/* sorted by their first three members */
	size_t nr_ranges;
	const struct function *unknown, *hidden_user, *hidden_kernel;
};

/* One reader's place in the ranges. All zero at first, and after they have changed. */
struct name_cursor {
	uint32_t pid;
	uint64_t since_ns;
	uint64_t until_ns;
	const struct named_range *first, *end;
	struct named_range last;	/* that the leaf of a stack was in */
};

/* False if they are malformed. */
bool names_add(struct names *names, struct pmupipe_reader packets);
/* After the last of those. */
void names_sort(struct names *names);
/* For a live source, which names its addresses anew each time. */
void names_forget_ranges(struct names *names);
void names_free(struct names *names);

const struct cgroup *names_cgroup(struct names *names, uint64_t id);
/* Fills in the functions of a sample's stack, the innermost first, and returns how many. */
unsigned int names_of_stack(const struct names *names, struct name_cursor *cursor, uint32_t pid,
			    const struct pmupipe_ring_item *sample, const struct function **stack);

#endif
