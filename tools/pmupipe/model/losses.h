/* SPDX-License-Identifier: MIT */
/* What a capture lacks of its clients, why, and how to get it: for the report and the gate. */
#ifndef MODEL_LOSSES_H
#define MODEL_LOSSES_H

#include "read/reader.h"

/* Starts as all zero. */
struct losses {
	uint64_t drops;
	uint32_t causes;	/* of those, for drop_cause_name() */
	uint64_t missing_bytes;
	uint64_t nr_malformed;
	uint64_t overflowed;
};

enum loss_kind { LOSS_DROPS, LOSS_MISSING_BYTES, LOSS_MALFORMED, LOSS_OVERFLOW, NR_LOSS_KINDS };

void losses_add(struct losses *losses, const struct client *client);
struct losses losses_of(const struct reader *reader);
/* Sentences with the cause and the fix, or NULL if nothing was lost in that way. */
char *losses_describe(const struct losses *losses, enum loss_kind kind);
/* Of a bit of @causes, or NULL past the last. */
const char *drop_cause_name(unsigned int bit);

#endif
