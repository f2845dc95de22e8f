/* SPDX-License-Identifier: MIT */
/* Which events of a selection must have their turns together. */
#ifndef PMUPIPE_DEVICE_GROUPS_H
#define PMUPIPE_DEVICE_GROUPS_H

#include <stdbool.h>

#include "codec/events.h"

/* Gives each pair of braces, and each event outside any, a group of its own. */
void pmupipe_groups_as_written(const struct pmupipe_event_list *list,
			       struct pmupipe_ioc_event *events);
/* Merges the groups of events that make a ratio. Returns whether that changed any. */
bool pmupipe_groups_join_ratios(struct pmupipe_ioc_event *events, unsigned int nr);
/* The most events in one pair of braces. */
unsigned int pmupipe_groups_largest(const struct pmupipe_event_list *list);

#endif
