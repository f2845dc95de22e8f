/* SPDX-License-Identifier: MIT */
/* What the two halves of "pmupipe dump" share. */
#ifndef READ_DUMP_H
#define READ_DUMP_H

#include <inttypes.h>

#include "capture.h"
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

void dump_packet(void *context, struct peer *peer, struct pmupipe_packet *packet, bool after_hole);

#endif
