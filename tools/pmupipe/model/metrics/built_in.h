/* SPDX-License-Identifier: MIT */
/* The metrics that need no spec, in each core's own formulas. */
#ifndef MODEL_METRICS_BUILT_IN_H
#define MODEL_METRICS_BUILT_IN_H

#include "catalog.h"

/* Whether top-down on that core divides slots. Otherwise it has only stalled cycles. */
bool core_has_slots(uint32_t midr);
/* With @hides_slots, the topdown group is that of a core without slots. */
void catalog_add_built_in(struct catalog *catalog, uint32_t midr, bool hides_slots);

#endif
