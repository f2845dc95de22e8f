/* SPDX-License-Identifier: MIT */
/* From -e, -M and the specs to a list of events that the library takes. */
#ifndef COMMANDS_EVENT_PLAN_H
#define COMMANDS_EVENT_PLAN_H

#include "record/settings.h"

/* Rewrites the events of @settings, and gives it the notes that define its metrics. */
void event_plan_make(struct record_settings *settings);

#endif
