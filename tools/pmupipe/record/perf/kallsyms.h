/* SPDX-License-Identifier: MIT */
/* The kernel's functions, as /proc/kallsyms shows them. */
#ifndef RECORD_PERF_KALLSYMS_H
#define RECORD_PERF_KALLSYMS_H

#include "record/source.h"

/* Starts as all zero. */
struct kallsyms {
	bool is_loaded;
	struct kallsym *all;
	size_t nr;
};

bool kallsyms_find(struct kallsyms *table, uint64_t address, struct kernel_symbol *symbol);
void kallsyms_free(struct kallsyms *table);

#endif
