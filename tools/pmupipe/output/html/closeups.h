/* SPDX-License-Identifier: MIT */
/* The times around the first findings, which keep their detail when the rest is thinned. */
#ifndef OUTPUT_HTML_CLOSEUPS_H
#define OUTPUT_HTML_CLOSEUPS_H

#include "model/model.h"

#define MAX_CLOSEUPS	10

struct closeup {
	uint64_t start_ns;
	uint64_t end_ns;
};

/* The shortest first. They may overlap. */
struct closeups {
	struct closeup all[MAX_CLOSEUPS];
	size_t nr;
};

/* What a click on a stall or an outlier shows. */
struct closeup closeup_of(const struct model *model, const struct finding *finding);
void closeups_init(struct closeups *closeups, const struct model *model);

/* The shortest one that has a part of that time, or NULL. */
static inline const struct closeup *closeups_find(const struct closeups *closeups,
						  uint64_t start_ns, uint64_t end_ns)
{
	for (size_t i = 0; i < closeups->nr; i++)
		if (start_ns < closeups->all[i].end_ns && end_ns > closeups->all[i].start_ns)
			return &closeups->all[i];
	return NULL;
}

#endif
