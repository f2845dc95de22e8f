/* SPDX-License-Identifier: MIT */
/* Wait pages that programs still map, but that have no name, as after systemd's RemoveIPC=. */
#ifndef RECORD_SERVER_REMOVED_PAGES_H
#define RECORD_SERVER_REMOVED_PAGES_H

#include <stdbool.h>
#include <sys/types.h>

/*
 * Visits each that was in @directory once, by a link that must be followed. It looks in @targets
 * and their descendants, or else in all processes. Only root finds any. Returns whether it did.
 */
bool removed_pages_visit(const char *directory, const pid_t *targets,
			 bool (*visit)(int directory, const char *link, void *context),
			 void *context);

#endif
