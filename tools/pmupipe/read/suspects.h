/* SPDX-License-Identifier: MIT */
/*
 * A core takes any code, and one that it lacks reads zero. So an event that it neither
 * announces nor is known to have is silent, and is not counted, until it has counted something.
 */
#ifndef READ_SUSPECTS_H
#define READ_SUSPECTS_H

#include "capture.h"

/* Marks each such event of @description as silent. Returns whether there is any. */
bool silence_begin(struct description *description);
/* Returns whether any is still silent. */
bool silence_add(struct description *description, const struct item *item);
#define ALL_TYPES	UINT64_MAX

bool event_is_silent(const struct capture_event *event, uint64_t types);
/* On that core type or, with any other number, on all that it was selected on. */
bool is_silent(const struct description *description, size_t event, size_t type);
/* Reads as far as need be, and rewinds. From then on, silent events are in no sample. */
void silence_hide(struct capture *capture);

#endif
