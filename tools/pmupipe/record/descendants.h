/* SPDX-License-Identifier: MIT */
/* The processes that descend from this one and still run. */
#ifndef RECORD_DESCENDANTS_H
#define RECORD_DESCENDANTS_H

#include "util/process.h"

struct descendants {
	struct process_stat *all;	/* children first. Free it with free() */
	size_t nr;
};

/* From now on, orphans among them become our children. Those that exist by now do not count. */
void descendants_adopt(void);
struct descendants descendants_find(void);

#endif
