/* SPDX-License-Identifier: MIT */
/* Holds whatever took over from the spans that B lacks to the limit that those had. */
#ifndef MODEL_DIFF_VANISHED_H
#define MODEL_DIFF_VANISHED_H

#include "comparison.h"

/* Why B cannot pass on @measure, which has a limit; or NULL. */
char *vanished_check(const struct comparison *comparison, size_t measure);
/* Whether new spans took their place, so that the check has something to compare. */
bool vanished_have_heirs(const struct comparison *comparison, size_t measure);

#endif
