/* SPDX-License-Identifier: MIT */
#ifndef OUTPUT_DIFF_H
#define OUTPUT_DIFF_H

#include "model/diff/gate.h"

/* Without @all, it leaves out the shorter spans that are within their limits. */
void diff_print_text(const struct comparison *comparison, const struct gate *gate, bool all);
/* A key, once released, stays. */
void diff_print_json(const struct comparison *comparison, const struct gate *gate);

#endif
