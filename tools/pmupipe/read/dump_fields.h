/* SPDX-License-Identifier: MIT */
#ifndef READ_DUMP_FIELDS_H
#define READ_DUMP_FIELDS_H

#include <inttypes.h>
#include <stdlib.h>

#include "util/text.h"

static inline void print_name(const char *before, const char *name)
{
	char *safe = for_terminal(name);

	printf("%s%s", before, safe);
	free(safe);
}

static inline void print_choice(const char *const *names, size_t nr_names, uint32_t choice)
{
	if (choice < nr_names)
		printf(" %s", names[choice]);
	else
		printf(" %u", choice);
}

#endif
